"""Delimited tables: a document a row."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from .rows import Row, find_field, missing_field, read_rows, require_fields, text_field
from .source import MAX_RECORD, Contents, Source

MAX_TITLE_LINES = 50  # above the header
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # a spreadsheet does not quote the commas of a single column


def read(source: Source) -> Contents:
    return read_rows(source, _rows(source))


def _rows(source: Source) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = source.lines()
    top = list(islice(lines, MAX_TITLE_LINES + 1))
    if not "".join(top).strip():
        return
    n_lines, delimiter, header = _find_header(source, top)
    needed = max(map(header.index, require_fields(source.options, header))) + 1
    for number, cells in _split(chain(top[n_lines:], lines), n_lines + 1, delimiter):
        if isinstance(cells, ValueError):
            yield f"line {number}", cells
        elif "".join(cells).strip() and [cells[0].lstrip("\ufeff"), *cells[1:]] != header:
            try:
                source.check_decoded("".join(cells), None)
                yield f"line {number}", _name_cells(header, cells, needed)
            except ValueError as error:
                yield f"line {number}", error


def _find_header(source: Source, top: list[str]) -> tuple[int, str, list[str]]:
    """The line that names the text field, with its number and the delimiter that sets it off."""
    name = text_field(source.options)
    splits = [
        (number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for number, line in enumerate(top, 1)
        for delimiter in _DELIMITERS
    ]
    headers = [split for split in splits if find_field(name, split[2])]
    if not headers:
        source.check_decoded("".join(top[:1]), 1)
        widest = max((split[2] for split in splits[: 5 * len(_DELIMITERS)]), key=len)
        raise missing_field(name, filter(None, widest), source.options)
    number, delimiter, header = max(headers, key=lambda split: (-split[0], len(split[2])))
    return number, delimiter if len(header) > 1 else _NO_DELIMITER, header


def _split(
    lines: Iterable[str], number: int, delimiter: str
) -> Iterator[tuple[int, list[str] | ValueError]]:
    """Each row with the number of its first line."""
    taken: list[str] = []

    def take() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(take(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter == "\t":  # many programs write tabs with no quoting at all
                yield from enumerate((line.rstrip("\r\n").split("\t") for line in taken), number)
            else:
                last = number + len(taken) - 1
                yield number, ValueError(f"a quotation mark is astray up to line {last}: {error}")
        number += len(taken)
        taken.clear()


def _name_cells(header: list[str], cells: list[str], needed: int) -> dict[str, str]:
    width = max(index for index, name in enumerate(header, 1) if name.strip())
    is_spilling = "".join(cells[len(header) :]).strip()
    if is_spilling or len(cells) < needed:
        raise ValueError(
            f"the header has {width} cells and this row {len(cells)}; "
            "put text that holds the delimiter or a line break in quotation marks"
        )
    return dict(zip(header, map(str.strip, cells), strict=False))
