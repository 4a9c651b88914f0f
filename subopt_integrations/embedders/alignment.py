"""Finds a server's token strings in the text that they came from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from .base import Span

SPECIAL = re.compile(r"\s*(<\|\w+\|>|</?\w+>|\[[A-Z]+\])?\s*")
# What is left of a character that was split between tokens, when each token is decoded alone.
LOST = "\ufffd".encode()

# Byte-level tokenizers write the visible Latin-1 bytes as themselves, and the others from U+0100 on.
VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
HIDDEN = sorted(set(range(256)).difference(VISIBLE))
BYTE_OF = {chr(byte): byte for byte in VISIBLE} | {chr(256 + i): byte for i, byte in enumerate(HIDDEN)}


def align(tokens: Sequence[str], text: str) -> dict[int, Span]:
    """The span of each of the text's own tokens, in order, by the token's index.

    Blank tokens, a task prefix and special tokens around the text are left out.
    """
    plain = len(tokens)
    while plain and SPECIAL.fullmatch(tokens[plain - 1]):
        plain -= 1
    for data, spans in _forms(text):
        # The text itself may end in what looks like a special token.
        for spelt, count in product(_spellings(tokens), range(plain, len(tokens) + 1)):
            if found := _match(spelt[:count], data):
                return {index: (spans[a][0], spans[b - 1][1]) for index, (a, b) in sorted(found.items())}
    raise ValueError("its tokens do not spell the text that was sent, so unit='token' cannot be used")


def _forms(text: str) -> Iterator[tuple[bytes, list[Span]]]:
    """The text's non-blank bytes and the span of each: as written, then composed as tokenizers do."""
    yield _bytes([(char, (at, at + 1)) for at, char in enumerate(text)])
    clusters: list[tuple[str, Span]] = []
    for at, char in enumerate(text):
        last, (start, _) = clusters[-1] if clusters else ("", (at, at))
        joined = unicodedata.normalize("NFC", last + char)
        if last.strip() and (unicodedata.combining(char) or not joined.startswith(last)):
            clusters[-1] = joined, (start, at + 1)
        else:
            clusters.append((unicodedata.normalize("NFC", char), (at, at + 1)))
    yield _bytes(clusters)


def _bytes(clusters: list[tuple[str, Span]]) -> tuple[bytes, list[Span]]:
    encoded = [(chars.encode().strip(), span) for chars, span in clusters]
    return b"".join(data for data, _ in encoded), [span for data, span in encoded for _ in data]


def _spellings(tokens: Sequence[str]) -> Iterator[list[bytes]]:
    """The tokens read as plain text, as byte-level text, and as word pieces."""
    yield [token.encode() for token in tokens]
    with suppress(KeyError):
        yield [bytes(BYTE_OF[char] for char in token) for token in tokens]
    yield [re.sub("^##(?=.)|▁", "", token).encode() for token in tokens]


def _match(tokens: list[bytes], data: bytes) -> dict[int, Span] | None:
    """Each token's range in `data`. Matches from the end, so that any prefix is simply left over."""
    found: dict[int, Span] = {}
    lost: list[int] = []  # tokens waiting for the extent of the characters that they lost
    at = len(data)

    def claim(index: int, start: int, end: int) -> None:
        found[index] = start, found.get(index, (start, end))[1]

    for index, part in _parts_backwards(tokens):
        if part == LOST:
            lost.append(index)
            continue
        if lost:
            end, at = at, _start_of_lost(data, at, part)
            if at == end:
                return None
            while lost:
                claim(lost.pop(), at, end)
        if not at:
            break
        if not data.endswith(part[-at:], 0, at):
            return None
        end, at = at, max(at - len(part), 0)
        claim(index, at, end)
        if not at:
            break
    return None if at else found


def _parts_backwards(tokens: list[bytes]) -> Iterator[tuple[int, bytes]]:
    for index in reversed(range(len(tokens))):
        parts = re.split(b"(" + LOST + b")", b"".join(tokens[index].split()))
        yield from ((index, part) for part in reversed(parts) if part)
    yield -1, b" "  # matches nothing, but settles characters lost at the very start


def _start_of_lost(data: bytes, end: int, before: bytes) -> int:
    """Lost characters are never ASCII, and reach back to the part `before` them."""
    start = end
    while start and data[start - 1] >= 128:
        start -= 1
        if data.endswith(before, 0, start):
            break
    return start
