"""Tuples out, for Python callers. Each function takes records, Docs, or one Doc."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from .dates import parse_date
from .documents.exports import network, tables, writers
from .documents.fields import DOCUMENT_KEYS, Record
from .documents.graph import facts as graph
from .documents.graph.facts import Graph
from .documents.graph.nodes import stable_id
from .documents.records import doc_records
from .documents.saved.reading import read_records
from .documents.viewer.page import Page, render
from .tuples import DEFAULT_EXTENSION

if TYPE_CHECKING:
    from networkx import MultiDiGraph
    from pandas import DataFrame

__all__ = ["read_records", "to_frame", "to_graph", "to_networkx", "to_records", "view", "write"]

Tuples = Doc | Iterable[Doc | Record]


def to_records(tuples: Tuples, extension: str = DEFAULT_EXTENSION) -> Iterator[Record]:
    """A Doc's id and date are `doc_id` and `doc_date` of its `user_data`, if it has them."""
    for item in [tuples] if isinstance(tuples, Doc) else tuples:
        if isinstance(item, Doc):
            yield from _records_of(item, extension)
        elif isinstance(item, dict):
            yield item
        else:
            raise TypeError(
                f"Expected Docs or records, not {type(item).__name__}. "
                "For a saved file, pass read_records(path)."
            )


def write(tuples: Tuples, output: str | Path, format: str | None = None) -> None:
    """The format is that of the output's suffix, unless it is given."""
    path = Path(output)
    chosen = writers.Format(format) if format else writers.format_of(path)
    writers.write_records(to_records(tuples), chosen, path)


def to_frame(tuples: Tuples) -> "DataFrame":
    """One row a tuple."""
    return tables.to_frame(to_records(tuples))


def to_graph(tuples: Tuples) -> Graph:
    """Merged nodes and facts, as plain objects."""
    return graph.build_graph(to_records(tuples))


def to_networkx(tuples: Tuples) -> "MultiDiGraph":
    """One edge a fact, with the fact's id as its key."""
    return network.to_networkx(to_records(tuples))


def view(tuples: Tuples, height: int = 640) -> Page:
    """The viewer, for a notebook."""
    return Page(render(to_records(tuples)), height)


def _records_of(doc: Doc, extension: str) -> list[Record]:
    given = {key: doc.user_data[key] for key in DOCUMENT_KEYS if key in doc.user_data}
    version = stable_id("", doc.text)
    doc_id = str(given.get("doc_id") or f"doc-{version[:12]}")
    date = parse_date(given["doc_date"]) if given.get("doc_date") else None
    offset = doc.user_data.get("doc_offset")
    if offset is None:  # else it is a part, and must not replace the other parts of its document
        given.setdefault("doc_version", version)
    records = doc_records(doc, doc_id, date=date, offset=offset or 0, extension=extension)
    return [record | given | {"doc_id": doc_id, "doc_date": date} for record in records]
