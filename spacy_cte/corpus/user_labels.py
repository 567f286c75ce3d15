"""A user's tuple labels, in brat or the line format, as reference Docs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..annotation import Annotation, set_annotation
from ..claims import CONDITIONAL, MODALITIES, MOODS, STATEMENT
from ..drafts import ATTRIBUTION, OBJECT, RELATION, SUBJECT, Draft, Part
from ..pipeline.contexts import find_contexts
from ..pipeline.guards import reads_as_negative
from ..pipeline.senter import split_sentences
from ..pipeline.tagging import FLAG_VALUES
from ..tuples import set_tuples
from .brat import BratDocument, BratEvent, read_brat
from .docs import mark_sentences, read_line_format_docs
from .grounding import find_anchor
from .line_format import ITEM_BREAK

_CHOICES = {"Modality": MODALITIES, "Mood": MOODS, "ImpliedWord": FLAG_VALUES["implied"][1:]}


def read_user_labels(path: Path) -> Iterator[Doc]:
    """A Doc for each sentence. A folder, an `.ann` file and the text beside one are brat."""
    nlp = spacy.blank("en")
    if path.is_dir() or path.with_suffix(".ann").is_file():
        for document in read_brat(path if path.is_dir() else path.with_suffix(".ann")):
            yield from _read_document(nlp, document)
    else:
        yield from read_line_format_docs(nlp, path)


def _read_document(nlp: Language, document: BratDocument) -> Iterator[Doc]:
    doc = split_sentences(nlp.make_doc(document.text))
    drafts = {}
    for event in document.events.values():
        try:
            drafts[event.id] = _to_draft(doc, document, event)
        except ValueError as error:
            raise ValueError(f"{document.path}, event {event.id}: {error}") from None
    for draft in drafts.values():  # the labeller knows better where a sentence goes on
        tokens = [token for part in draft.parts for token in part.tokens]
        for token in doc[min(tokens) + 1 : max(tokens) + 1]:
            if token.is_sent_start and not doc[token.i - 1].is_space:
                token.is_sent_start = False
    unplaced = set(drafts)
    for context in find_contexts(doc):
        words = set(context.words.tolist())
        own = {}
        for name, draft in drafts.items():
            if draft.anchor in words and (cut := _within(draft, words, bool(context.lead_ins))):
                own[name] = cut
        unplaced -= own.keys()
        yield _excerpt(doc, sorted(words), list(own.values()))
    if unplaced:
        raise ValueError(f"{document.path}, event {min(unplaced)}: it spans several sentences")


def _within(draft: Draft, words: set[int], is_item: bool) -> Draft | None:
    """A condition may run over several items, each of which then teaches its own part."""
    parts = []
    for part in draft.parts:
        inside = [token for token in part.tokens if token in words]
        if inside != part.tokens and not (is_item and part.label == CONDITIONAL):
            return None
        parts += [Part(part.label, inside)] if inside else []
    return replace(draft, parts=parts)


def _to_draft(doc: Doc, document: BratDocument, event: BratEvent) -> Draft:
    def tokens(name: str) -> list[int]:
        if name not in document.entities:
            raise ValueError(f"{name} is no span of the text")
        offsets = document.entities[name].offsets
        spans = (doc.char_span(start, end, alignment_mode="expand") for start, end in offsets)
        return sorted({token.i for span in spans for token in span or () if not token.is_space})

    values = {a.type: a.value for a in document.attributes if a.target == event.id}
    for name, choices in _CHOICES.items():
        if name in values and values[name] not in choices:
            raise ValueError(f"{name} takes {', '.join(choices)}, not {values[name]!r}")
    is_implied = event.type == "Implied"
    parts = [] if is_implied else [Part(RELATION, tokens(event.trigger))]
    parts += [Part(re.sub(r"\d+$", "", role).lower(), tokens(x)) for role, x in event.arguments]
    parts = [part for part in parts if part.tokens]
    for label in (SUBJECT, OBJECT, ATTRIBUTION):
        if sum(part.label == label for part in parts) > 1:
            raise ValueError(f"a tuple has one {label}; give each member of a list its own event")
    implied = values.get("ImpliedWord") or ("is" if is_implied else None)
    draft = Draft(0, parts, implied, False, values.get("Modality"), values.get("Mood") or STATEMENT)
    negated = "Negated" in values or reads_as_negative(doc, draft)
    return replace(draft, anchor=find_anchor(doc, draft), negated=negated)


def _excerpt(doc: Doc, tokens: list[int], drafts: list[Draft]) -> Doc:
    """Some tokens as a Doc of their own, on one line but for a break after each lead-in."""
    words: list[str] = []
    spaces: list[bool] = []
    moved = {}
    for token in (doc[index] for index in tokens):
        if words and token.is_sent_start:
            spaces[-1:] = [False, False]
            words.append(ITEM_BREAK)
        moved[token.i] = len(words)
        words.append(token.text)
        spaces.append(bool(token.whitespace_) or doc[token.i + 1 : token.i + 2].text.isspace())
    excerpt = mark_sentences(Doc(doc.vocab, words, [*spaces[:-1], False]))
    set_tuples(
        excerpt,
        (
            replace(
                draft,
                anchor=moved[draft.anchor],
                parts=[Part(part.label, [moved[i] for i in part.tokens]) for part in draft.parts],
            )
            for draft in drafts
        ),
    )
    set_annotation(excerpt, Annotation())
    return excerpt
