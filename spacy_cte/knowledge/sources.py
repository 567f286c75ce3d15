"""Streaming entity records from dump files."""

import bz2
import gzip
import io
import json
import lzma
import sys
import warnings
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from .entities import Entity, entity_from_json
from .triples import TSV_COLUMNS, read_rdf, read_tsv

Format = Literal["json", "nt", "ttl", "tsv"]

MAX_LINE = 2**26  # characters; Wikidata's largest entities have a few million

_FORMATS: dict[str, Format] = {
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".nt": "nt",
    ".ttl": "ttl",
    ".tsv": "tsv",
    ".txt": "tsv",
}
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def source_format(path: Path) -> Format:
    name = path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path
    if name.suffix.lower() not in _FORMATS:
        raise ValueError(f"The name {path} does not show its format. Give --format.")
    return _FORMATS[name.suffix.lower()]


def read_source(
    path: Path, format: Format | None = None, *, columns: str = TSV_COLUMNS
) -> Iterator[Entity]:
    """The records of one file, plain or compressed, with a progress bar on a terminal."""
    from rich.console import Console
    from rich.progress import open as open_with_progress

    format = format or source_format(path)
    decompress = _DECOMPRESSORS.get(path.suffix.lower(), io.BufferedReader)
    console, is_hidden = Console(stderr=True), not sys.stderr.isatty()
    with (
        open_with_progress(path, "rb", console=console, disable=is_hidden) as raw,
        io.TextIOWrapper(decompress(raw), encoding="utf-8-sig") as file,
    ):
        try:
            if format == "json":
                yield from _read_json(_lines(file), path)
            elif format == "tsv":
                yield from read_tsv(_lines(file), columns)
            else:
                yield from read_rdf(file, format)
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except (ValueError, SyntaxError, OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{path} cannot be read: {error}") from None


def select_entities(
    entities: Iterable[Entity], *, min_sitelinks: int = 0, instance_of: Collection[str] = ()
) -> Iterator[Entity]:
    """Filter whole entities, as a JSON dump gives them. Properties and the classes are kept."""
    wanted = {("P31", class_id) for class_id in instance_of}
    for entity in entities:
        is_wanted = not wanted or not wanted.isdisjoint(entity.edges)
        is_needed = entity.is_property or entity.id in instance_of
        if is_needed or (is_wanted and entity.sitelinks >= min_sitelinks):
            yield entity


def _lines(file: io.TextIOWrapper) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise ValueError(f"line {number} is longer than {MAX_LINE:,} characters")
        yield line


def _read_json(lines: Iterable[str], path: Path) -> Iterator[Entity]:
    """A dump is an array with one entity on each line. JSON Lines and API replies also fit."""
    is_open = False
    for number, line in enumerate(lines, 1):
        line = line.strip().removesuffix(",")
        if line in ("[", "]"):
            is_open = line == "["
        elif line:
            try:
                data = json.loads(line)
                items = data if isinstance(data, list) else data.get("entities", {0: data}).values()
                entities = list(filter(None, map(entity_from_json, items)))
            except (ValueError, KeyError, TypeError, AttributeError):
                raise ValueError(
                    f"line {number} is not one whole Wikidata entity: {line[:60]!r}. "
                    "If the file is indented, give each entity one line, as `jq -c` does."
                ) from None
            yield from entities
    if is_open:
        warnings.warn(f"{path} ends before its closing bracket, so it is partial.", stacklevel=1)
