"""Labelled sentences as reference Docs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..annotation import OWN_CONVENTION, Annotation, set_annotation
from ..claims import LabelledSentence
from ..drafts import Draft
from ..lines import line_fault, read_lines
from ..tuples import set_tuples
from .grounding import Grounder, UngroundedError
from .line_format import ITEM_BREAK, MAX_LINE, read_line_format


class _ClaimError(ValueError):
    def __init__(self, cause: ValueError, index: int) -> None:
        super().__init__(str(cause))
        self.index = index  # among the claims of its sentence


def mark_sentences(doc: Doc) -> Doc:
    """A labelled text is one sentence, or a lead-in and one item."""
    # As an array, since setting one token's boundary scans the whole Doc.
    starts = [1 if i == 0 or doc[i - 1].text == ITEM_BREAK else -1 for i in range(len(doc))]
    column: Any = numpy.array(starts).astype("uint64")
    return doc.from_array([SENT_START], column) if starts else doc


def to_doc(
    nlp: Language, sentence: LabelledSentence, annotation: Annotation, dropped: Counter[str]
) -> Doc:
    """Another corpus's claims that cannot be placed are counted; one of ours is an error."""
    doc = mark_sentences(nlp.make_doc(sentence.text))
    grounder = Grounder(doc[:], verbatim=annotation.convention == OWN_CONVENTION)
    drafts: dict[str, Draft] = {}
    for index, claim in enumerate(sentence.claims):
        try:
            draft = grounder.ground(claim)
        except UngroundedError as error:
            if grounder.verbatim:
                raise _ClaimError(error, index) from None
            dropped[error.reason] += 1
            continue
        if drafts.setdefault(repr(draft), draft) is not draft:
            dropped["duplicate"] += 1
    set_tuples(doc, drafts.values())
    set_annotation(doc, annotation)
    return doc


def to_scoring_doc(nlp: Language, sentence: LabelledSentence, annotation: Annotation) -> Doc:
    """A Doc that keeps every claim as the benchmark words it."""
    return to_doc(nlp, sentence, replace(annotation, claims=sentence.claims), Counter())


def read_line_format_docs(nlp: Language, path: Path) -> Iterator[Doc]:
    for sentence in read_line_format(read_lines(path, MAX_LINE), path):
        try:
            yield to_doc(nlp, sentence, Annotation(), Counter())
        except _ClaimError as error:
            raise line_fault(path, sentence.line_numbers[error.index], error) from None


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    DocBin(docs=docs, store_user_data=True).to_disk(path)
