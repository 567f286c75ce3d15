"""Streaming entity records from dump files."""

import bz2
import gzip
import io
import logging
import lzma
import math
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from ..lines import decode_lines, line_fault
from .dumps.tsv import TSV_COLUMNS, read_tsv
from .dumps.wikidata import read_json
from .entities import Entity

Format = Literal["json", "nt", "ttl", "tsv"]

MAX_LINE = 2**26  # characters; Wikidata's largest entities have a few million
MAX_EXPANSION = 300  # times; real dumps unpack to less than 50 times their size
_FREE_EXPANSION = 10**7  # characters, so that no small file is refused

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
logger = logging.getLogger(__name__)


def source_format(path: Path) -> Format:
    name = path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path
    if name.suffix.lower() not in _FORMATS:
        raise ValueError(f"The name {path} does not show its format. Give --format.")
    return _FORMATS[name.suffix.lower()]


def read_source(
    path: Path, format: Format | None = None, *, columns: str = TSV_COLUMNS
) -> Iterator[Entity]:
    """The records of one file, plain or compressed, with a progress bar on a terminal."""
    format, lines = format or source_format(path), _read_lines(path)
    if format == "json":
        return read_json(lines, path)
    if format == "tsv":
        return read_tsv(lines, path, columns)
    from .dumps.rdf import read_rdf  # its parser is slow to import

    return read_rdf(lines, path, format)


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


def _read_lines(path: Path) -> Iterator[str]:
    from rich.console import Console
    from rich.progress import open as open_with_progress

    decompress = _DECOMPRESSORS.get(path.suffix.lower(), io.BufferedReader)
    console, is_hidden = Console(stderr=True), not sys.stderr.isatty()
    # A pipe has no size.
    room = MAX_EXPANSION * path.stat().st_size + _FREE_EXPANSION if path.is_file() else math.inf
    number = 0
    with open_with_progress(path, "rb", console=console, disable=is_hidden) as raw:
        try:
            for number, line in enumerate(decode_lines(decompress(raw), path, MAX_LINE), 1):
                if (room := room - len(line)) < 0:
                    cause = f"the file unpacks to over {MAX_EXPANSION} times its size; unpack it"
                    raise line_fault(path, number, cause)
                yield line
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise line_fault(path, number + 1, f"it cannot be read: {error}") from None
    if not number:
        logger.warning("%s is empty.", path)
