"""Saved records in: checked, and with only the latest version of each document."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from ...files import STANDARD_INPUT, describe_failure
from ..fields import Record
from ..formats.source import open_source
from ..passages import ReadOptions
from .blanks import read_blanks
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
    """Its records, among them the marks of its documents without any."""
    n_records = n_bad = 0
    try:
        blanks = {} if source == STANDARD_INPUT else read_blanks(Path(source))
    except (OSError, ValueError) as error:
        on_failure(describe_failure(source, error))
        blanks = {}
    for number, line in _lines(source, on_failure):
        yield from blanks.pop(n_records, ())
        n_records += 1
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
    yield from blanks.pop(n_records, ())


def _lines(name: str, on_failure: OnFailure) -> Iterator[tuple[int, bytes]]:
    try:
        with open_source(name, ReadOptions()) as source:
            for number, line in enumerate(source.lines(), 1):
                if line := line.lstrip("\ufeff").strip():  # joined files keep their marks
                    yield number, line.encode(errors="surrogateescape")
    except (OSError, ValueError) as error:
        on_failure(describe_failure(name, error))


def _describe(error: ValidationError) -> str:
    first = error.errors()[0]
    if "recursion limit" in first["msg"]:
        return "is nested too deeply"
    if first["type"] == "json_invalid":
        return "is not one JSON record in UTF-8, as `spacy-cte extract -o FILE.jsonl` writes"
    if first["loc"] == ("schema_version",):
        if first["type"] == "less_than_equal":
            return f"is a record of version {first['input']}. Upgrade en-cte"
        if first["type"] == "missing":
            return "is not a saved tuple. Run `spacy-cte extract` on documents first"
    place = ".".join(map(str, first["loc"]))
    return f"is not a valid record: {place}{': ' if place else ''}{first['msg']}"
