"""Reading files of one record a line, so that every fault names its file and its line."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def line_fault(source: str | Path, number: int, cause: object) -> ValueError:
    return ValueError(f"{source}, line {number}: {cause}")


@contextmanager
def at_line(source: str | Path, number: int) -> Iterator[None]:
    """Adds the place to a ValueError of the block."""
    try:
        yield
    except ValueError as error:
        raise line_fault(source, number, error) from None


def read_lines(path: Path, max_length: int) -> Iterator[str]:
    try:
        with path.open("rb") as stream:
            yield from decode_lines(stream, path, max_length)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None


def decode_lines(stream: IO[bytes], source: str | Path, max_length: int) -> Iterator[str]:
    """The lines of UTF-8 text, whatever ends them. No more than `max_length` is ever held."""
    # Bad bytes are let through as surrogates, since the decoder does not know their line.
    with io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(max_length + 1), ""), 1):
            if not is_text(line):
                raise line_fault(source, number, "it is not UTF-8 text; save the file as UTF-8")
            if len(line) > max_length and not line.endswith("\n"):
                raise line_fault(source, number, f"it is longer than {max_length:,} characters")
            yield line


def is_text(value: object) -> bool:
    """Whether it is a string without NULs and lone surrogates."""
    try:
        return isinstance(value, str) and b"\0" not in value.encode()
    except UnicodeEncodeError:
        return False


def tab_cells(line: str) -> list[str]:
    """The cells of a row, without a spreadsheet's quotes and its empty cells at the end.

    Not `csv`, which misreads text that only begins with a quotation mark.
    """
    cells = [_unquoted(cell.strip()) for cell in line.split("\t")]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"').strip() if is_quoted else cell
