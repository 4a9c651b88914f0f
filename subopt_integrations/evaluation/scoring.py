"""How much of a case's evidence some text holds."""

import re
import unicodedata
from collections.abc import Iterable
from statistics import fmean
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .cases import Case

RUN = 4  # evidence is matched in runs of this many words, so a part of a span earns a part of the credit
UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff"  # Chinese and Japanese
WORD = re.compile(r"\w+")
WORD_OR_CHARACTER = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")


def recall(case: "Case", kept: Iterable[str]) -> float:
    """The share of the answers that `kept` names, or the mean share that it holds of each evidence span."""
    # Without spaces a "word" is a whole clause, and no short answer would ever match.
    by_character = len(UNSPACED_CHARACTER.findall(case.query)) > len(case.query) / 4
    context = _padded(words(" ".join(kept), by_character))
    if case.answers:
        return fmean(
            any(parts and _padded(parts) in context for parts in (words(a, by_character) for a in aliases))
            for aliases in case.answers
        )
    return fmean(fmean(run in context for run in _runs(words(span, by_character))) for span in case.evidence)


def words(text: str, by_character: bool = False) -> list[str]:
    pattern = WORD_OR_CHARACTER if by_character else WORD
    return pattern.findall(unicodedata.normalize("NFKC", text).casefold())


def _runs(parts: list[str]) -> list[str]:
    return [_padded(parts[start : start + RUN]) for start in range(max(len(parts) - RUN, 0) + 1)]


def _padded(parts: list[str]) -> str:
    """With a space at each end, a substring matches whole words only."""
    return " ".join(["", *parts, ""])
