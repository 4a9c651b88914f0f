"""The built-in token counter."""

import re

PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\d{1,3}|\n|\S")


def count_tokens(text: str) -> int:
    """An offline estimate of the text's size in cl100k_base, which errs high."""
    return len(PIECE.findall(text))
