"""Records out: JSON Lines for programs, a table for people."""

import json
import re
from collections.abc import Iterable
from itertools import groupby
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...tuples import qualifiers
from ..fields import Record

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Legal in a JSON string, but some readers of lines take them for line ends.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit by itself, past the caller's handling


def write_jsonl(records: Iterable[Record], file: TextIO) -> None:
    for record in records:
        file.write(json.dumps(record, ensure_ascii=False).translate(_LINE_SEPARATORS) + "\n")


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
    return Text("\n".join(_CONTROL_CHARACTER.sub("\ufffd", line) for line in lines))
