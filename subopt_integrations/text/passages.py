"""What can be known about a text with no query and no model."""

import re
from typing import NamedTuple

from ..embedders.base import NOT_LATIN
from ..memory import Memory
from . import terms
from .sentences import Layout, split

SURROGATE = re.compile("[\ud800-\udfff]")
NOT_ASCII = re.compile(r"[^\0-\x7f\W]")
ENGLISH_WORDS = frozenset(
    [
        "the",
        "and",
        "of",
        "is",
        "are",
        "that",
        "with",
        "for",
        "from",
        "by",
        "it",
        "this",
        "be",
        "has",
        "have",
        "not",
        "which",
        "at",
    ]
)
OTHER_WORDS = frozenset(
    [
        "der",
        "die",
        "das",
        "und",
        "ist",
        "ein",
        "eine",
        "nicht",
        "mit",
        "von",
        "für",
        "wird",
        "le",
        "la",
        "les",
        "des",
        "est",
        "et",
        "une",
        "du",
        "pour",
        "dans",
        "el",
        "los",
        "las",
        "es",
        "y",
        "que",
        "de",
        "en",
        "un",
        "una",
        "por",
        "para",
        "con",
        "del",
        "il",
        "di",
        "che",
        "è",
        "per",
        "não",
        "em",
        "um",
        "uma",
        "os",
        "het",
        "een",
        "van",
        "och",
        "är",
        "att",
        "og",
        "er",
        "på",
        "się",
        "nie",
        "jest",
        "w",
        "z",
        "na",
        "je",
        "ve",
        "bir",
        "bu",
        "için",
        "yang",
        "dan",
        "untuk",
        "ja",
        "và",
        "là",
        "của",
    ]
)

_analysed: Memory[str, "Passage"] = Memory(16 << 20)


class Passage(NamedTuple):
    text: str
    """The source with its length intact, made safe to encode as UTF-8."""
    layout: Layout
    sentences: tuple[bytes, ...]
    """The term codes of each sentence."""
    leads: tuple[bytes, ...]
    english: bool
    foreign: tuple[int, ...]
    """The sentences that are mostly in a script other than Latin."""


def analyse(source: str) -> Passage:
    if passage := _analysed.get(source):
        return passage
    text = clean(source)
    layout = split(text)
    sentences = tuple([terms.encode(text[a:b]) for a, b in layout.sentences])
    leads = tuple([name_codes(text[a:b]) for a, b in layout.leads])
    spans = layout.sentences if _share(NOT_LATIN, text) else ()
    foreign = tuple([i for i, (a, b) in enumerate(spans) if _share(NOT_LATIN, text[a:b]) > 0.1])
    passage = Passage(text, layout, sentences, leads, is_english(text), foreign)
    _analysed.put(source, passage, 500 + 4 * len(text) + 250 * len(sentences) + sum(map(len, sentences)))
    return passage


def clean(text: str) -> str:
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def name_codes(heading: str) -> bytes:
    return terms.encode(heading.replace("#", " "))


def is_english(text: str) -> bool:
    """True unless something shows otherwise: its script, its accents or its function words."""
    sample = text[:2000]
    if _share(NOT_LATIN, sample) > 0.1:
        return False
    words = set(sample.lower().split())
    accents = _share(NOT_ASCII, sample) > 0.02
    return len(words & OTHER_WORDS) + accents <= len(words & ENGLISH_WORDS)


def _share(letters: re.Pattern[str], text: str) -> float:
    return 0 if text.isascii() else len(letters.findall(text)) / len(text)
