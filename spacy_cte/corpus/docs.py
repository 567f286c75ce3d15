"""Labelled sentences as reference Docs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..annotation import OWN_CONVENTION, Annotation, set_annotation
from ..claims import LabelledSentence
from ..tuples import set_tuples
from .grounding import Grounder, UngroundedError
from .line_format import ITEM_BREAK, read_line_format


def mark_sentences(doc: Doc) -> Doc:
    """A labelled text is one sentence, or a lead-in and one item."""
    for token in doc:
        token.is_sent_start = token.i == 0 or doc[token.i - 1].text == ITEM_BREAK
    return doc


def to_doc(
    nlp: Language, sentence: LabelledSentence, annotation: Annotation, dropped: Counter[str]
) -> Doc:
    """Another corpus's claims that cannot be placed are counted; one of ours is an error."""
    doc = mark_sentences(nlp.make_doc(sentence.text))
    grounder = Grounder(doc[:], verbatim=annotation.convention == OWN_CONVENTION)
    drafts = []
    for claim in sentence.claims:
        try:
            draft = grounder.ground(claim)
        except UngroundedError as error:
            if grounder.verbatim:
                raise ValueError(f"{error}, in {sentence.text!r}") from None
            dropped[error.reason] += 1
            continue
        if draft in drafts:
            dropped["duplicate"] += 1
        else:
            drafts.append(draft)
    set_tuples(doc, drafts)
    set_annotation(doc, annotation)
    return doc


def to_scoring_doc(nlp: Language, sentence: LabelledSentence, annotation: Annotation) -> Doc:
    """A Doc that keeps every claim as the benchmark words it."""
    return to_doc(nlp, sentence, replace(annotation, claims=sentence.claims), Counter())


def read_line_format_docs(nlp: Language, path: Path) -> Iterator[Doc]:
    with path.open(encoding="utf-8-sig") as lines:
        for sentence in read_line_format(lines, str(path)):
            yield to_doc(nlp, sentence, Annotation(), Counter())


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    DocBin(docs=docs, store_user_data=True).to_disk(path)
