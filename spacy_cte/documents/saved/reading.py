"""Saved records in: checked, and with only the latest version of each document."""

import gzip
import json
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...files import STANDARD_INPUT, describe_failure
from ..fields import Record
from .schema import check_record
from .versions import keep_latest

MAX_BAD_LINES = 10  # in a row; after so many, the file is taken to hold something else
OnFailure = Callable[[str], None]


def read_records(
    paths: str | Path | Iterable[str | Path], on_failure: OnFailure | None = None
) -> Iterator[Record]:
    """The records of JSON Lines files, `-` being standard input.

    A later version of a document replaces its earlier records. A bad line or file raises
    ValueError; with `on_failure`, that gets the message and the rest go on.
    """
    sources = [paths] if isinstance(paths, str | Path) else paths
    return keep_latest(_read_file(str(source), on_failure or _refuse) for source in sources)


def _refuse(message: str) -> None:
    raise ValueError(message) from None


def _read_file(source: str, on_failure: OnFailure) -> Iterator[Record]:
    n_bad = 0
    for number, line in enumerate(_lines(source, on_failure), 1):
        line = line.removeprefix(BOM_UTF8).strip()
        if not line:
            continue
        try:
            check_record(line)
        except ValidationError as error:
            on_failure(f"cannot read {source}: line {number} {_describe(error)}")
            n_bad += 1
            if n_bad == MAX_BAD_LINES:
                on_failure(f"cannot read {source}: stopped after {n_bad} bad lines in a row")
                return
        else:
            n_bad = 0
            yield json.loads(line)


def _lines(source: str, on_failure: OnFailure) -> Iterator[bytes]:
    opener: Any = gzip.open if source.lower().endswith(".gz") else open
    is_piped = source == STANDARD_INPUT
    try:
        with nullcontext(sys.stdin.buffer) if is_piped else opener(source, "rb") as file:
            yield from file
    except OSError as error:
        on_failure(describe_failure(source, error))
    except (EOFError, zlib.error) as error:
        on_failure(f"cannot read {source}: {error}")


def _describe(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return "is not one JSON record in UTF-8, as `spacy-cte extract -o FILE.jsonl` writes"
    if first["loc"] == ("schema_version",):
        if first["type"] == "less_than_equal":
            return f"is a record of version {first['input']}. Upgrade en-cte"
        if first["type"] == "missing":
            return "is not a saved tuple. Run `spacy-cte extract` on documents first"
    place = ".".join(map(str, first["loc"]))
    return f"is not a valid record: {place}{': ' if place else ''}{first['msg']}"
