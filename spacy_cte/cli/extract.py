"""`spacy-cte extract`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..documents.files import open_output
from ..documents.readers import STANDARD_INPUT
from ..documents.records import extract_records
from ..documents.writers import write_jsonl, write_table
from .options import ModelOption, SplitListsOption, ThresholdOption, load_pipeline, protect_inputs


class Format(StrEnum):
    JSONL = "jsonl"
    TABLE = "table"


_WRITERS = {Format.JSONL: write_jsonl, Format.TABLE: write_table}
_SUFFIXES = {".jsonl": Format.JSONL, ".ndjson": Format.JSONL, ".txt": Format.TABLE}


def extract(
    inputs: Annotated[
        list[str] | None, typer.Argument(help="UTF-8 text files; '-' or none is standard input.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Write to this file.")
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option(help="Default: by the suffix of -o; else a table on a terminal, or jsonl."),
    ] = None,
    model: ModelOption = "en_cte",
    threshold: ThresholdOption = None,
    split_lists: SplitListsOption = None,
    kb: Annotated[
        Path | None, typer.Option(exists=True, help="Link entities to this knowledge base.")
    ] = None,
) -> None:
    """Extract the tuples of text files or standard input."""
    sources = inputs or [STANDARD_INPUT]
    write = _WRITERS[format or _default_format(output)]
    protect_inputs(output, [*sources, kb] if kb else sources)
    failed = []

    def report(message: str) -> None:
        failed.append(message)
        typer.echo(f"spacy-cte: {message}", err=True)

    settings = {
        "cte_argument.threshold": threshold,
        "cte_argument.split_lists": split_lists,
        "wikidata_linker.kb": kb and str(kb),
    }
    records = extract_records(load_pipeline(model, settings), sources, report)
    with open_output(output) as file:
        write(records, file)
        if len(failed) == len(sources):
            raise typer.Exit(1)  # a mistyped input must not empty an earlier output
    if failed:
        raise typer.Exit(1)


def _default_format(output: Path | None) -> Format:
    if output is None:
        return Format.TABLE if sys.stdout.isatty() else Format.JSONL
    if output.suffix.lower() not in _SUFFIXES:
        message = f"no format has the suffix of {output}. Use {', '.join(_SUFFIXES)} or --format."
        raise typer.BadParameter(message, param_hint="--output")
    return _SUFFIXES[output.suffix.lower()]
