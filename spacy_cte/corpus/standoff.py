"""Stand-off labels: tuples as offsets into the raw corpora, with none of their text."""

import hashlib
import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotation import Annotation, set_annotation
from ..drafts import Draft, Part
from ..tuples import get_tuples, set_tuples, to_draft
from .docs import mark_sentences
from .line_format import ITEM_BREAK
from .raw import CLEANER_VERSION, read_documents


def to_standoff(doc: Doc, file: str, document: int, offsets: list[int]) -> dict[str, Any]:
    """The record of a labelled sentence of a cleaned document.

    `offsets` are its start and end, after those of its lead-in if it has one.
    """
    tuples = []
    for draft in map(to_draft, get_tuples(doc)):
        flags = {"implied": draft.implied, "negated": draft.negated, "modality": draft.modality}
        tuples.append(
            {
                "anchor": doc[draft.anchor].idx,
                "fields": [[part.label, part.pieces(doc)] for part in draft.parts],
                "mood": draft.mood,
                **{name: value for name, value in flags.items() if value},
            }
        )
    return {
        "file": file,
        "document": document,
        "offsets": offsets,
        "cleaner": CLEANER_VERSION,
        "hash": _fingerprint(doc.text),
        "tuples": tuples,
    }


def read_standoff(nlp: Language, path: Path, assets: Path) -> Iterator[Doc]:
    documents = lru_cache(maxsize=1)(read_documents)  # records are sorted by file
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        record = json.loads(line)
        document = documents(assets / record["file"])[record["document"]]
        text = ITEM_BREAK.join(document[a:b] for a, b in minibatch(record["offsets"], 2))
        if record["cleaner"] != CLEANER_VERSION or record["hash"] != _fingerprint(text):
            raise ValueError(
                f"{path}, line {number}: the text in {record['file']} is not the one that was "
                "labelled. The file or the cleaner has changed."
            )
        doc = mark_sentences(nlp.make_doc(text))
        set_tuples(doc, [_to_draft(doc, **data) for data in record["tuples"]])
        set_annotation(doc, Annotation())
        yield doc


def _to_draft(doc: Doc, anchor: int, fields: list[Any], **flags: Any) -> Draft:
    def tokens(pieces: list[list[int]]) -> list[int]:
        spans = (doc.char_span(start, end, alignment_mode="expand") for start, end in pieces)
        return [token.i for span in spans for token in span or ()]

    parts = [Part(label, tokens(pieces)) for label, pieces in fields]
    return Draft(tokens([[anchor, anchor + 1]])[0], parts, **flags)


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
