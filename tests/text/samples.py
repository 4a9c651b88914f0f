"""Texts written for these tests. Their places and people are invented."""

import re
import zlib

import numpy as np

NOISE = [
    "Sourdough needs a lively starter. Feed it flour and water until it doubles.",
    "A violin has four strings tuned in fifths. The bow is strung with horsehair.",
    "Glaciers carve wide valleys as they creep downhill. They leave ridges of gravel behind.",
    "The goalkeeper saved a late penalty. Her team went through to the semi-final.",
    "Compound interest rewards patient savers. Small deposits grow over decades.",
    "Octopuses squeeze through tiny gaps. Their skin changes colour to match rocks.",
    "Prune roses while they are dormant. Cut just over an outward-facing bud.",
    "A compiler turns source code into machine instructions. A linker joins the pieces.",
]
QUERY = "How much does the ferry to Skarra cost?"
ANSWER = "The ferry to Skarra costs 14 euros for an adult passenger."
POOL = [*NOISE[:3], ANSWER, *NOISE[3:]]

BROAD = "What are the benefits of cycling to work?"
BENEFITS = [
    "Cycling to work strengthens the heart and lungs.",
    "Cycling to work saves money on fuel and parking.",
    "Cycling to work cuts carbon emissions and smog.",
    "Cycling to work lifts the mood and eases stress.",
    "Cycling to work avoids traffic jams, so arrival is predictable.",
    "Cycling to work helps people sleep soundly at night.",
]

# For each language: a query, then distinct chunks, of which the second answers it.
LANGUAGES = {
    "Chinese": (
        "熊猫主要吃什么？",
        [
            "长江是亚洲最长的河流，最终流入东海。",
            "熊猫主要吃竹子，偶尔也吃水果。",
            "京剧演员的脸谱颜色代表人物性格。",
            "绿茶应该用温水冲泡，味道才清香。",
            "高速铁路缩短了城市之间的旅行时间。",
        ],
    ),
    "Japanese": (
        "図書館は何時に閉まりますか？",
        [
            "富士山の頂上には夏でも雪が残ります。",
            "駅前の図書館は午後八時に閉まります。",
            "味噌汁には豆腐とわかめを入れます。",
            "新幹線は東京と大阪を結んでいます。",
            "猫は暖かい窓辺で眠るのが好きです。",
        ],
    ),
    "Russian": (
        "Чем питаются бобры?",
        [
            "Поезд отправляется с главного вокзала поздно вечером.",
            "Бобр питается корой и молодыми ветками деревьев.",
            "Для борща нужны свёкла, капуста и картофель.",
            "Шахматный турнир закончился победой школьницы.",
            "Зимой озеро покрывается толстым прозрачным льдом.",
        ],
    ),
    "German": (
        "Wann öffnet das Schwimmbad?",
        [
            "Der Zug nach Hamburg fährt von einem anderen Gleis ab.",
            "Das Schwimmbad öffnet werktags um sieben Uhr.",
            "Für den Kuchen braucht man Äpfel, Mehl und Zucker.",
            "Die Katze schläft am liebsten auf der Fensterbank.",
            "Der Bürgermeister hat die neue Brücke eingeweiht.",
        ],
    ),
}


def bag_of_words(texts):
    """A stand-in model, for tests that need many calls and no understanding."""
    vectors = np.zeros((len(texts), 64))
    for row, text in zip(vectors, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()):
            row[zlib.crc32(word.encode()) % 64] += 1
    return vectors


class Recorder:
    """An embedding function that notes what it is asked."""

    def __init__(self, function=bag_of_words):
        self.function, self.texts = function, []

    def __call__(self, texts):
        self.texts += texts
        return self.function(texts)


def count_words(text):
    return len(text.split())


def reasons(selection):
    return {item.index: item.reason for item in selection.dropped}
