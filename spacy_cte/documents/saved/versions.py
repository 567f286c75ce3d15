"""Which records a later version of their document replaces."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

from ...files import STANDARD_INPUT
from ..fields import Record
from ..spool import spooled
from .blanks import is_blank

logger = logging.getLogger(__name__)


def keep_latest(runs: Iterable[Iterable[Record]]) -> Iterator[Record]:
    """Of each document, the records of the version that comes last.

    The same text in a later run is a later version too: its model or settings may differ.
    """
    latest: dict[Any, tuple[int, str | None]] = {}
    replaced = set()

    def note_versions() -> Iterator[tuple[int, Record]]:
        for number, run in enumerate(runs):
            for record in run:
                key, version = document_key(record), (number, record.get("doc_version"))
                if latest.get(key, version) != version:
                    replaced.add(key)
                latest[key] = version
                if not is_blank(record):
                    yield number, record

    with spooled(note_versions()) as numbered:
        if replaced:
            logger.warning("Documents replaced by a later version: %d", len(replaced))
        for number, record in numbered:
            if latest[document_key(record)] == (number, record.get("doc_version")):
                yield record


def document_key(record: Record) -> tuple[str | None, ...]:
    """What tells a record's document from others.

    Standard input has the same id whatever it holds, so there the content decides.
    """
    doc_id = record["doc_id"]
    if doc_id is None or doc_id.partition(":")[0] == STANDARD_INPUT:
        return doc_id, record.get("doc_version") or record["sentence"]
    return (doc_id,)
