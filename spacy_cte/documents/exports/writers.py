"""Records out. Every format is made from records alone, so none needs a second extraction."""

import sys
from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from importlib import import_module
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from ...files import is_special, open_output, replace_when_done
from ..fields import Record
from ..saved.blanks import is_blank, saving_blanks
from .extras import require
from .folders import check_folder, replace_folder_when_done


class Format(StrEnum):
    JSONL = "jsonl"
    TABLE = "table"
    CSV = "csv"
    PARQUET = "parquet"
    DOCBIN = "docbin"
    GRAPHML = "graphml"
    TURTLE = "turtle"
    NEO4J = "neo4j"
    BRAT = "brat"
    CARB = "carb"
    HTML = "html"


class _Target(Enum):
    """What a writer is given."""

    STREAM = auto()  # of text
    FILE = auto()  # a path
    FOLDER = auto()


class _Writer(NamedTuple):
    module: str  # imported on use; it has a function `write_FORMAT(records, target)`
    target: _Target
    suffixes: tuple[str, ...]


_WRITERS = {
    Format.JSONL: _Writer(".jsonl", _Target.STREAM, (".jsonl", ".ndjson")),
    Format.TABLE: _Writer(".terminal", _Target.STREAM, (".txt",)),
    Format.CSV: _Writer(".tables", _Target.STREAM, (".csv",)),
    Format.PARQUET: _Writer(".tables", _Target.FILE, (".parquet",)),
    Format.DOCBIN: _Writer(".docbin", _Target.FILE, (".spacy",)),
    Format.GRAPHML: _Writer(".network", _Target.STREAM, (".graphml",)),
    Format.TURTLE: _Writer(".turtle", _Target.STREAM, (".ttl",)),
    Format.NEO4J: _Writer(".neo4j", _Target.FOLDER, (".neo4j",)),
    Format.BRAT: _Writer(".brat", _Target.FOLDER, (".brat",)),
    Format.CARB: _Writer(".carb", _Target.STREAM, (".carb",)),
    Format.HTML: _Writer("..viewer.page", _Target.STREAM, (".html", ".htm")),
}
_GRAPHS = (Format.GRAPHML, Format.TURTLE, Format.NEO4J, Format.HTML)  # they keep latest versions
_BY_SUFFIX = {suffix: format for format, writer in _WRITERS.items() for suffix in writer.suffixes}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in _BY_SUFFIX:
        raise ValueError(
            f"no format has the suffix of {path}. Use {', '.join(_BY_SUFFIX)} or --format."
        )
    return _BY_SUFFIX[path.suffix.lower()]


def choose_format(format: Format | None, output: Path | None) -> Format:
    """The format asked for; else that of the output; else a table on a terminal, or JSON Lines."""
    if format:
        return format
    if output:
        return format_of(output)
    return Format.TABLE if sys.stdout.isatty() else Format.JSONL


def check_output(format: Format, output: Path | None) -> None:
    """Raise now what writing would raise after a long extraction."""
    if format == Format.PARQUET:
        require("pyarrow")
    target = _WRITERS[format].target
    if output is None:
        if target != _Target.STREAM:
            raise ValueError(f"The format {format} cannot go to standard output. Name one with -o.")
    elif target == _Target.FOLDER:
        check_folder(output)
    elif output.is_dir():
        raise ValueError(f"The format {format} is a file, but {output} is a folder.")


def write_records(records: Iterable[Record], format: Format, output: Path | None) -> None:
    """None is standard output. A file or folder is replaced only when the new one is whole."""
    check_output(format, output)
    if format == Format.JSONL and output and not is_special(output):
        with saving_blanks(records, output) as tuples:
            _write(tuples, format, output)
    else:
        _write(records if format in _GRAPHS else filterfalse(is_blank, records), format, output)


def _write(records: Iterable[Record], format: Format, output: Path | None) -> None:
    module, target, _ = _WRITERS[format]
    write = getattr(import_module(module, __package__), f"write_{format}")
    if output is None or target == _Target.STREAM:
        with open_output(output) as file:
            write(records, file)
    else:
        replace = replace_folder_when_done if target == _Target.FOLDER else replace_when_done
        with replace(output) as draft:
            write(records, draft)
