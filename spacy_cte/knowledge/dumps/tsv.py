"""Entity records from triples in tab-separated files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...lines import line_fault, tab_cells
from ..entities import Entity
from .triples import edge_records, gives_text, text_records

TSV_COLUMNS = "head,relation,tail"

_HEADERS = (
    {"head", "subject", "source", "node1"},
    {"relation", "predicate", "property", "label"},
    {"tail", "object", "target", "node2"},
)
_TAGGED_TEXT = re.compile(r"""(["'])(.*)\1@([\w-]+)""")
_ESCAPE = re.compile(r"\\(.)")


def read_tsv(lines: Iterable[str], source: Path, columns: str = TSV_COLUMNS) -> Iterator[Entity]:
    """A header, if there is one, names the columns; otherwise `columns` gives their order."""
    order, width = _column_order(columns.split(",")), 3
    if not order or max(order) > 2:
        raise ValueError(f"The columns must be an order of {TSV_COLUMNS}, not {columns}.")
    header: list[str] | None = None
    for number, line in enumerate(lines, 1):
        cells = tab_cells(line)
        # Files that were joined repeat their header.
        if not cells or cells == header or (cells[0].startswith("#") and len(cells) == 1):
            continue
        # Only the first row can name the columns: a later "source label target" is a triple.
        if header is None and (named := _column_order(cells)):
            header, order, width = cells, named, len(cells)
            continue
        header = header or []
        if not max(order) < len(cells) <= width or not all(cells[i] for i in order):
            cause = f"it is not a head, a relation and a tail between tabs: {line.strip()[:60]!r}"
            raise line_fault(source, number, cause)
        head, relation, tail = (cells[i] for i in order)
        if gives_text(relation):
            yield from text_records(head, relation, *split_language(tail))
        else:
            yield from edge_records(head, relation, tail)


def split_language(cell: str) -> tuple[str, str | None]:
    """The text and language of a cell, which KGTK and YAGO write as `'Norvex'@en`."""
    tagged = _TAGGED_TEXT.fullmatch(cell)
    return (_ESCAPE.sub(r"\1", tagged[2]), tagged[3]) if tagged else (cell, None)


def _column_order(cells: list[str]) -> list[int]:
    names = [cell.strip().lower() for cell in cells]
    order = [next((i for i, name in enumerate(names) if name in role), -1) for role in _HEADERS]
    return [] if -1 in order else order
