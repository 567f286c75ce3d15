"""Documents that gave no tuple, which must still replace their earlier versions.

In a stream of records each has a mark. Every line of a JSON Lines file is a tuple, so there the
marks go into a hidden file beside it, which counts only for exactly those lines.
"""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

from ...files import open_output
from ..fields import Record
from ..formats.compression import without_compression
from ..formats.source import open_source
from ..passages import ReadOptions

FORMAT_VERSION = 1

logger = logging.getLogger(__name__)


def blank_mark(doc_id: str) -> Record:
    return {"doc_id": doc_id, "doc_version": "blank", "is_blank": True}


def is_blank(record: Record) -> bool:
    return "is_blank" in record and "relation" not in record


def blanks_path(records: Path) -> Path:
    records = records.resolve()
    return records.with_name(f".{without_compression(records.name)}.cte-blank")


@contextmanager
def saving_blanks(records: Iterable[Record], output: Path) -> Iterator[Iterator[Record]]:
    """Yields the records without marks, for the block to write to `output`."""
    with TemporaryFile("w+", encoding="utf-8") as marks:

        def tuples() -> Iterator[Record]:
            n_tuples = 0
            for record in records:
                if is_blank(record):
                    marks.write(json.dumps({"doc_id": record["doc_id"], "after": n_tuples}) + "\n")
                else:
                    n_tuples += 1
                    yield record

        yield tuples()
        if not marks.tell():
            blanks_path(output).unlink(missing_ok=True)
            return
        with open_output(blanks_path(output)) as file:
            file.write(json.dumps({"version": FORMAT_VERSION, "records": _digest(output)}) + "\n")
            marks.seek(0)
            copyfileobj(marks, file)


def read_blanks(records: Path) -> dict[int, list[Record]]:
    """The marks of a file, by the number of records before them."""
    path, marks = blanks_path(records), defaultdict(list)
    if not (records.is_file() and path.is_file()):
        return {}
    try:
        head, *lines = map(json.loads, path.read_bytes().splitlines())
        is_later = head["version"] > FORMAT_VERSION
        for line in [] if is_later else lines:
            marks[line["after"]].append(blank_mark(str(line["doc_id"])))
    except (ValueError, LookupError, TypeError):
        raise ValueError(f"{path} is damaged. Delete it") from None
    if is_later:
        raise ValueError(f"{path} is of version {head['version']}. Upgrade en-cte")
    if head.get("records") != _digest(records):
        logger.warning("%s has changed, so its documents without tuples replace nothing.", records)
        return {}
    return marks


def _digest(records: Path) -> str:
    """It is the same after compression, or with other line ends."""
    digest = hashlib.sha256()
    with open_source(str(records), ReadOptions()) as source:
        for line in source.lines():
            digest.update(line.strip().encode(errors="surrogateescape"))
    return digest.hexdigest()
