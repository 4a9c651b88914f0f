"""Texts written for these tests, and a small deterministic model."""

import re
import zlib

import numpy as np

BATTERY = "The Heron drone battery lasts 42 minutes in calm air."
CHARGING = "Charging the Heron drone battery takes 90 minutes from empty."
RANGE = "The Heron drone radio link reaches 12 kilometres over open ground."
CAMERA = "The Heron drone camera records video at sixty frames per second."
WARRANTY = "The Heron drone warranty covers motors for three years."
SOUP = "Simmer red lentils with cumin until they fall apart."
BONDS = "Government bond yields fell after the central bank meeting."
FACTS = [BATTERY, CHARGING, RANGE, CAMERA, WARRANTY]
TEXTS = [SOUP, CHARGING, BATTERY, BONDS, RANGE, CAMERA, WARRANTY]
QUERY = "How long does the Heron drone battery last in calm air?"
BROAD = "Heron drone battery, charging, radio link, camera and warranty"
WIDTH = 128


def vector(text):
    counts = np.zeros(WIDTH, np.float32)
    for word in re.findall(r"\w+", text.lower()):
        counts[zlib.crc32(word.encode()) % WIDTH] += 1
    return counts


def embed(texts):
    return np.array([vector(text) for text in texts])


def words(text):
    return len(text.split())


class Recorder:
    """An embedding function that notes what it is asked."""

    def __init__(self):
        self.texts = []

    def __call__(self, texts):
        self.texts += texts
        return embed(texts)
