"""One row a record: CSV, Parquet and a pandas frame."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from spacy.util import minibatch

from ...drafts import OBJECT, SUBJECT
from ..fields import Record, qualifier_columns, status
from ..graph.nodes import whole_link
from ..periods import joint_period
from ..spool import spooled
from .characters import one_line
from .extras import require

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]

_COLUMNS: dict[str, type] = {
    **dict.fromkeys("doc_id status subject relation object arguments temporal".split(), str),
    **dict.fromkeys("spatial conditional other_constraints attribution".split(), str),
    **dict.fromkeys("date_start date_end".split(), str),
    "negated": bool,
    **dict.fromkeys("modality mood".split(), str),
    "confidence": float,
    **dict.fromkeys("text sentence".split(), str),
    **dict.fromkeys("sentence_start sentence_end page".split(), int),
    **dict.fromkeys("heading doc_date doc_version subject_kb_id object_kb_id".split(), str),
    **dict.fromkeys("subject_coreferent object_coreferent".split(), str),
    "schema_version": int,
}
_FORMULA = re.compile(r"\s*[=+@＝＋＠－-]")
_ROW_GROUP = 5_000


def write_csv(records: Iterable[Record], file: TextIO) -> None:
    with _table(records) as (columns, rows):
        if file is not sys.stdout:
            file.write("\ufeff")  # without it, Excel reads UTF-8 as a Windows code page
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)


def write_parquet(records: Iterable[Record], path: Path) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    types = {str: "string", int: "int64", float: "float64", bool: "bool"}
    with _table(records) as (columns, rows):
        schema = pyarrow.schema([(name, types[kind]) for name, kind in columns.items()])
        with path.open("wb") as file, ParquetWriter(file, schema) as writer:
            for batch in minibatch(rows, _ROW_GROUP):
                writer.write_table(pyarrow.Table.from_pylist(batch, schema))


def to_frame(records: Iterable[Record]) -> "DataFrame":
    require("pandas")
    from pandas import DataFrame

    types = {str: "string", int: "Int64", float: "float64", bool: "bool"}
    with _table(records) as (columns, rows):
        frame = DataFrame(list(rows), columns=list(columns))
    return frame.astype({name: types[kind] for name, kind in columns.items()})


@contextmanager
def _table(records: Iterable[Record]) -> Iterator[tuple[dict[str, type], Iterator[Row]]]:
    """The header comes first, yet any record may bring a kept field of its own."""
    columns = dict(_COLUMNS)

    def note_columns() -> Iterator[Row]:
        for row in map(_row, records):
            columns.update(dict.fromkeys(sorted(row.keys() - columns.keys()), str))
            yield row

    with spooled(note_columns()) as rows:
        yield columns, rows


def _row(record: Record) -> Row:
    row = {name: record.get(name) for name in _COLUMNS} | qualifier_columns(record)
    row |= {"status": status(record), "relation": record["relation"]["text"]}
    row["date_start"], row["date_end"] = joint_period(record["constraints"])
    row["sentence_start"], row["sentence_end"] = record["sentence_offsets"]
    for label in (SUBJECT, OBJECT):
        if field := record[label]:
            row[label] = field["text"]
            row[f"{label}_kb_id"] = (whole_link(field, field["text"]) or {}).get("id")
            row[f"{label}_coreferent"] = (field.get("coreferent") or {}).get("text")
    for name, value in (record.get("doc_fields") or {}).items():
        is_text = value is None or isinstance(value, str)
        row[f"doc_fields.{name}"] = value if is_text else json.dumps(value, ensure_ascii=False)
    return row


def _cell(value: Any) -> Any:
    """A spreadsheet takes a cell that starts with an apostrophe as text, never as a formula."""
    if not isinstance(value, str):
        return value
    return "'" * bool(_FORMULA.match(value)) + one_line(value)
