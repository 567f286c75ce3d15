"""The events of a brat document as tuples, in a reference Doc for each sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from string import digits

import numpy
from spacy.attrs import IS_SPACE, SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ..annotation import Annotation, set_annotation
from ..claims import CONDITIONAL, MODALITIES, MOODS, STATEMENT
from ..drafts import ATTRIBUTION, OBJECT, RELATION, SUBJECT, Draft, Part
from ..lines import at_line, line_fault
from ..pipeline.contexts import find_contexts
from ..pipeline.guards import reads_as_negative
from ..pipeline.senter import split_sentences
from ..pipeline.tagging import FLAG_VALUES
from ..tuples import set_tuples
from .brat import BratDocument, BratEvent
from .docs import mark_sentences
from .grounding import MAX_FIELDS, find_anchor, tokens_at
from .line_format import ITEM_BREAK

_FLAG = "Negated"
_CHOICES = {"Modality": MODALITIES, "Mood": MOODS, "ImpliedWord": FLAG_VALUES["implied"][1:]}
# Other attributes are the labeller's own. One that starts like ours is ours, misspelled.
_BY_OPENING = {name[:4].lower(): name for name in (_FLAG, *_CHOICES)}

Values = dict[str, str | None]  # the attributes of one event


def to_tuple_docs(nlp: Language, document: BratDocument) -> Iterator[Doc]:
    doc = split_sentences(nlp.make_doc(document.text))
    values = _read_attributes(document)
    by_anchor: dict[int, list[tuple[int, Draft]]] = defaultdict(list)  # with the event's line
    for event in document.events.values():
        with at_line(document.path, number := document.lines[event]):
            draft = _to_draft(doc, document, event, values[event.id])
        by_anchor[draft.anchor].append((number, draft))
    drafts = dict(chain.from_iterable(by_anchor.values()))
    _join_sentences(doc, drafts.values())
    unplaced = set(drafts)
    for context in find_contexts(doc):
        words = set(context.words)
        own = {
            number: cut
            for number, draft in chain.from_iterable(by_anchor.get(word, ()) for word in words)
            if (cut := _within(draft, words, bool(context.lead_ins)))
        }
        unplaced.difference_update(own)
        yield _excerpt(doc, sorted(words), [own[number] for number in sorted(own)])
    if unplaced:
        raise line_fault(document.path, min(unplaced), "the event spans several sentences")


def _read_attributes(document: BratDocument) -> dict[str, Values]:
    values: dict[str, Values] = defaultdict(dict)
    for attribute in document.attributes:
        name, value = attribute.type, attribute.value
        if not (ours := _BY_OPENING.get(name[:4].lower())):
            continue
        with at_line(document.path, document.lines[attribute]):
            if name != ours:
                raise ValueError(f"the attribute {name} must be called {ours}")
            if attribute.target not in document.events:
                raise ValueError(f"{name} belongs to an event, not to {attribute.target}")
            if name == _FLAG and value and value.lower() not in ("true", "yes"):
                raise ValueError(f"{name} takes no value; leave it out if the tuple is not negated")
            if name != _FLAG and value not in _CHOICES[name]:
                raise ValueError(f"{name} takes {', '.join(_CHOICES[name])}, not {value!r}")
            if values[attribute.target].setdefault(name, value) != value:
                raise ValueError(f"{attribute.target} has two values for {name}")
    return values


def _join_sentences(doc: Doc, drafts: Iterable[Draft]) -> None:
    """The labeller knows better where a sentence goes on, unless a line ends there."""
    n_open = numpy.zeros(len(doc) + 1, dtype=int)
    for draft in drafts:
        tokens = [token for part in draft.parts for token in part.tokens]
        n_open[min(tokens) + 1] += 1
        n_open[max(tokens) + 1] -= 1
    if n_open.any():
        starts, is_space = doc.to_array([SENT_START, IS_SPACE]).astype("int64").T
        starts[(n_open.cumsum()[:-1] > 0) & (numpy.roll(is_space, 1) == 0)] = -1
        doc.from_array([SENT_START], starts.astype("uint64"))


def _within(draft: Draft, words: set[int], is_item: bool) -> Draft | None:
    """A condition may run over several items, each of which then teaches its own part."""
    parts = []
    for part in draft.parts:
        inside = [token for token in part.tokens if token in words]
        if inside != part.tokens and not (is_item and part.label == CONDITIONAL):
            return None
        parts += [Part(part.label, inside)] if inside else []
    cut = replace(draft, parts=parts)
    # An item that holds no part of the condition must not teach the claim without one.
    return cut if bool(cut.tokens(CONDITIONAL)) == bool(draft.tokens(CONDITIONAL)) else None


def _to_draft(doc: Doc, document: BratDocument, event: BratEvent, values: Values) -> Draft:
    def tokens(name: str) -> list[int]:
        entity = document.entities.get(name)
        if found := entity and tokens_at(doc, entity.offsets):
            return found
        raise ValueError(f"{name} marks no word of the text")

    if len(event.arguments) > MAX_FIELDS:
        raise ValueError(f"a tuple has more than {MAX_FIELDS} fields")
    is_implied = event.type == "Implied"
    parts = [] if is_implied else [Part(RELATION, tokens(event.trigger))]
    for role, target in event.arguments:
        label = role.rstrip(digits).lower()
        if label in ("", RELATION):
            raise ValueError(f"{role!r} cannot name a field or a kind of constraint")
        parts.append(Part(label, tokens(target)))
    for label in (SUBJECT, OBJECT, ATTRIBUTION):
        if sum(part.label == label for part in parts) > 1:
            raise ValueError(f"a tuple has one {label}; give each member of a list its own event")
    implied = values.get("ImpliedWord") or ("is" if is_implied else None)
    draft = Draft(0, parts, implied, False, values.get("Modality"), values.get("Mood") or STATEMENT)
    negated = _FLAG in values or reads_as_negative(doc, draft)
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
