"""`spacy-cte export`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..documents.exports.writers import Format, choose_format, write_records
from ..documents.fields import Record
from ..documents.saved.reading import read_records
from ..files import STANDARD_INPUT, protect_inputs
from .endings import complain
from .options import FormatOption

RecordFiles = Annotated[
    list[str] | None,
    typer.Argument(
        help="JSON Lines files from extract, oldest first; '-' or none is standard input."
    ),
]


def export(
    records: RecordFiles = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write to this file or folder.")
    ] = None,
    format: FormatOption = None,
) -> None:
    """Write saved records in another format, with the latest version of each document."""
    if not write_saved(records, choose_format(format, output), output):
        raise typer.Exit(1)


def write_saved(files: list[str] | None, format: Format, output: Path | None) -> bool:
    """Names each bad file or line and goes on. True if there was none."""
    sources = files or [STANDARD_INPUT]
    protect_inputs(output, sources)
    n_failures = 0

    def report(message: str) -> None:
        nonlocal n_failures
        n_failures += 1
        complain(message)

    def records() -> Iterator[Record]:
        record = None
        for record in read_records(sources, report):
            yield record
        if n_failures and record is None:
            raise typer.Exit(1)  # a mistyped input must not empty an earlier output

    write_records(records(), format, output)
    return not n_failures
