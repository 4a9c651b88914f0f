"""What can be known about a text with no query and no model."""

import re
from typing import NamedTuple

from ..memory import Memory
from . import terms
from .sentences import Layout, split

SURROGATE = re.compile("[\ud800-\udfff]")
NOT_LATIN = re.compile(r"[^\W\d_\0-\u036f\u1e00-\u1eff]")

_analysed: Memory[str, "Passage"] = Memory(16 << 20)


class Passage(NamedTuple):
    text: str
    """The source with its length intact, made safe to encode as UTF-8."""
    layout: Layout
    sentences: tuple[bytes, ...]
    """The term codes of each sentence."""
    leads: tuple[bytes, ...]
    foreign: bool
    """Whether much of it is in a script other than Latin."""


def analyse(source: str) -> Passage:
    if passage := _analysed.get(source):
        return passage
    text = clean(source)
    layout = split(text)
    sentences = tuple([terms.encode(text[a:b]) for a, b in layout.sentences])
    leads = tuple([name_codes(text[a:b]) for a, b in layout.leads])
    passage = Passage(text, layout, sentences, leads, is_foreign(text))
    _analysed.put(source, passage, 500 + 4 * len(text) + 250 * len(sentences) + sum(map(len, sentences)))
    return passage


def clean(text: str) -> str:
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def name_codes(heading: str) -> bytes:
    return terms.encode(heading.replace("#", " "))


def is_foreign(text: str) -> bool:
    return not text.isascii() and len(NOT_LATIN.findall(text)) > 0.1 * len(text)
