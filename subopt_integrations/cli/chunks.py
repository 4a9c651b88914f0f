"""Input files as chunks."""

import re
import sys
from argparse import Namespace
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from ..evaluation.files import Record, at_line, decode, read_text, records, string
from .paragraphs import paragraphs

JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".txt": "text", ".md": "text"}


class Chunk(NamedTuple):
    file: str
    line: int
    text: str
    title: str = ""
    score: float | None = None


def read_chunks(path: str, arguments: Namespace, format: str | None = None) -> list[Chunk]:
    """A chunk for each paragraph or record. The path "-" is standard input."""
    if path == "-":
        name = "standard input"
        text = decode(sys.stdin.buffer.read(), name, arguments.encoding)
    else:
        name, text = path, read_text(path, arguments.encoding)
    format = format or FORMATS.get(Path(path.lower().removesuffix(".gz")).suffix)
    if format == "text" or not (format or JSON_START.match(text)):
        return [Chunk(name, line, paragraph) for line, paragraph in paragraphs(text)]
    chunks = []
    for line, record in records(text, name):
        with at_line(name, line):
            chunks.append(Chunk(name, line, *_fields(record, arguments.text_field)))
    return chunks


def _fields(record: Record, text_field: str) -> tuple[str, str, float | None]:
    try:
        text = string(record, text_field)
    except ValueError as error:
        raise ValueError(f"{error}. --text-field names the field that holds the text") from None
    return text, string(record, "title", required=False), _score(record.get("score"))


def _score(value: object) -> float | None:
    """Exports often put numbers in quotes."""
    if value is None:
        return None
    with suppress(ValueError):
        if isfinite(score := float(str(value))):
            return score
    raise ValueError(f"'score' must be a finite number or null, got {value!r:.40}")
