"""Text and Markdown, cut at blank lines."""

import re
from collections.abc import Iterator

FENCE = re.compile(r"\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,5}(?!~))")  # more tildes are a rule
HEADING = re.compile(r" {0,3}#{1,6}[ \t]+\S")
RULE = re.compile(r" {0,3}(?:={3,}|-{3,}|\*{3,}|_{3,}|~{6,})\s*$")


def paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each one's line number and text. A heading stays with what follows, and fenced code stays whole."""
    lines = [line.strip("\f") for line in text.split("\n")]  # text from PDFs has form feeds between pages
    first = None
    for start, end in _blocks(lines):
        if end - start == 1 and RULE.match(lines[start]):
            continue
        first, last = start if first is None else first, end
        if not _is_heading(lines[start:end]):
            yield first + 1, "\n".join(lines[first:last]).rstrip()
            first = None
    if first is not None:
        yield first + 1, "\n".join(lines[first:last]).rstrip()


def _blocks(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Ranges of lines. One ends at a blank line or before a heading, but never inside a fence."""
    start, fence = 0, ""
    for at, line in enumerate(lines):
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        elif opening := FENCE.match(line):
            fence = opening[1]
        elif not line.strip() or HEADING.match(line):
            if start < at:
                yield start, at
            start = at if line.strip() else at + 1
    if start < len(lines):
        yield start, len(lines)


def _is_heading(block: list[str]) -> bool:
    if len(block) == 2:
        return bool(RULE.match(block[1]))
    return len(block) == 1 and bool(HEADING.match(block[0]))
