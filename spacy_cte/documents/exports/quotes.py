"""Records regrouped around the text that they quote, for formats that annotate a text."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..fields import Record, labelled_fields
from ..saved.versions import document_key

logger = logging.getLogger(__name__)


def by_document(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Each run of one document's records, without those whose quote lacks one of their fields."""
    n_left_out = 0
    for _, run in groupby(records, lambda item: (document_key(item), item.get("doc_version"))):
        group = list(run)
        quoted = list(filter(_is_quoted, group))
        n_left_out += len(group) - len(quoted)
        if quoted:
            yield quoted
    if n_left_out:
        logger.warning("Tuples left out, as a field lies outside their sentence: %d", n_left_out)


def pieces_of(record: Record) -> Iterator[list[int]]:
    """The offsets of its fields and of their links."""
    for _, field in labelled_fields(record):
        yield from field["offsets"]
        yield from (link["offsets"] for link in field["links"])


def _is_quoted(record: Record) -> bool:
    first = record["sentence_offsets"][0]
    last = first + len(record["sentence"])
    has_trigger = record["relation"]["offsets"] or (record["object"] or {}).get("offsets")
    return bool(has_trigger) and all(
        first <= start < end <= last for start, end in pieces_of(record)
    )
