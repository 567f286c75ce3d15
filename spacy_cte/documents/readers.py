"""Text in: files or standard input, in parts small enough for one Doc."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..pipeline.boundaries import sentence_starts

STANDARD_INPUT = "-"
MAX_PART = 10_000  # characters; bounds memory, and lets a file exceed `nlp.max_length`


@dataclass(frozen=True)
class Passage:
    doc_id: str
    offset: int  # of `text` in its document
    text: str


def read_text(source: str) -> str:
    """UTF-8 as written, line ends included, so that offsets point into the file's text."""
    data = sys.stdin.buffer.read() if source == STANDARD_INPUT else Path(source).read_bytes()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise ValueError("it holds NUL bytes, so it is not UTF-8 text; save the file as UTF-8")
    return text


def describe_failure(source: str | Path, error: OSError | ValueError) -> str:
    return f"cannot read {source}: {getattr(error, 'strerror', None) or error}"


def read_named_text(source: str | Path) -> str:
    """`read_text`, with the file's name in any error."""
    try:
        return read_text(str(source))
    except (OSError, ValueError) as error:
        raise ValueError(describe_failure(source, error)) from None


def split_passages(doc_id: str, text: str) -> Iterator[Passage]:
    """Cut only between sentences."""
    start = previous = 0
    for boundary in [*sentence_starts(text), len(text)] if len(text) > MAX_PART else []:
        if boundary - start > MAX_PART and previous > start:
            yield Passage(doc_id, start, text[start:previous])
            start = previous
        previous = boundary
    yield Passage(doc_id, start, text[start:])
