"""A table for people to read."""

from collections.abc import Iterable
from itertools import groupby
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...tuples import qualifiers
from ..fields import Record
from .characters import one_line


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit by itself, past the caller's handling


def write_table(records: Iterable[Record], file: TextIO) -> None:
    """One table a document, with every qualifier in sight."""
    console = _Console(file=file)
    is_empty = True
    for doc_id, group in groupby(records, lambda record: record["doc_id"]):
        table = Table(
            title=None if doc_id in ("-", None) else _plain(doc_id),
            box=box.ROUNDED,
            show_lines=True,
        )
        for heading in ("Subject", "Relation", "Object", "Limits", "Conf."):
            table.add_column(heading, overflow="fold")
        for record in group:
            objects = filter(None, [record["object"], *record["arguments"]])
            table.add_row(
                _plain(record["subject"]["text"] if record["subject"] else ""),
                _plain(record["relation"]["text"]),
                _plain(*(field["text"] for field in objects)),
                _plain(*qualifiers(record)),
                f"{record['confidence']:.2f}",
            )
        console.print(table)
        is_empty = False
    if is_empty:
        console.print("No tuples found.")


def _plain(*lines: str) -> Text:
    """Neither Rich's markup nor a terminal's escape codes in the user's text take effect."""
    return Text("\n".join(map(one_line, lines)))
