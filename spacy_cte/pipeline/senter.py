"""`cte_senter`: a rule-based sentence splitter, cheap enough to run before the encoder."""

from bisect import bisect_left
from typing import Any

import numpy
from spacy.attrs import IDX, SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ..boundaries import sentence_starts


@Language.component("cte_senter", assigns=["token.is_sent_start", "doc.sents"])
def split_sentences(doc: Doc) -> Doc:
    """Decide every boundary that is still unset; those that the user has set stand."""
    if not len(doc):
        return doc
    offsets, given = doc.to_array([IDX, SENT_START]).astype(numpy.int64).T
    if given[1:].all():
        return doc
    found = numpy.full(len(doc) + 1, -1)
    token_offsets = offsets.tolist()
    found[[0, *(bisect_left(token_offsets, start) for start in sentence_starts(doc.text))]] = 1
    starts: Any = numpy.where(given, given, found[:-1]).astype(numpy.uint64)
    return doc.from_array([SENT_START], starts)
