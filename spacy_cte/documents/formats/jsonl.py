"""JSON Lines: an object a line, and a document an object."""

import json
from collections.abc import Iterator
from typing import Any

from .rows import MAX_NESTING, Row, read_rows
from .source import Contents, Source, too_deep


def read(source: Source) -> Contents:
    return read_rows(source, _rows(source))


def _rows(source: Source) -> Iterator[Row]:
    lines = ((number, line) for number, line in enumerate(source.lines(), 1) if line.strip())
    for index, (number, line) in enumerate(lines):
        if not index and (line.strip() in ("{", "[") or line.lstrip().startswith("[{")):
            raise ValueError("it is one JSON value, not JSON Lines; write one object a line")
        try:
            source.check_decoded(line, None)
            yield f"line {number}", _parse(line)
        except ValueError as error:
            yield f"line {number}", error


def _parse(line: str) -> dict[str, Any]:
    try:
        value = json.loads(line.lstrip("\ufeff"))  # joined files keep their byte-order marks
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON: {error.msg} (column {error.colno})") from None
    except RecursionError:
        raise too_deep(MAX_NESTING) from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value
