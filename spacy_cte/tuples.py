"""The tuple data model, and its storage on a Doc."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from spacy.tokens import Doc, Span

from .claims import CONDITIONAL, STATEMENT, TEMPORAL, Claim
from .dates import date_bounds
from .drafts import (
    ARGUMENT,
    ATTRIBUTION,
    FIELD_LABELS,
    OBJECT,
    RELATION,
    SUBJECT,
    Draft,
    Part,
)
from .extensions import TokenStore, register_getter
from .lexicon import condition_role

DEFAULT_EXTENSION = "tuples"
SCHEMA_VERSION = 1
MAX_QUOTED_TOKENS = 600  # of a record's sentence, on each side of its predicate
MAX_QUOTED_REACH = 5000  # the same, where a field lies further off
_STORE = TokenStore("tuples", "_cte_data", version=1)

Offsets = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Field:
    """A field of a tuple: one or more pieces of the text, after any implied word."""

    text: str
    spans: tuple[Span, ...]
    offsets: Offsets
    implied: str | None = None
    kind: str | None = None
    role: str | None = None
    date_start: str | None = None
    date_end: str | None = None
    links: tuple[Span, ...] = ()  # the linked entities inside it; `kb_id_` is the id

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Field({self.text!r}{f', kind={self.kind!r}' if self.kind else ''})"

    def to_dict(self, offset: int = 0) -> dict[str, Any]:
        offsets = [[start + offset, end + offset] for start, end in self.offsets]
        record: dict[str, Any] = {"text": self.text, "offsets": offsets}
        record["links"] = [
            {
                "id": link.kb_id_,
                "label": link.label_,
                "offsets": [link.start_char + offset, link.end_char + offset],
            }
            for link in self.links
        ]
        if self.implied:
            record["implied"] = self.implied
        if self.kind:
            record.update(
                kind=self.kind, role=self.role, date_start=self.date_start, date_end=self.date_end
            )
        return record


@dataclass(frozen=True, repr=False)
class Tuple:
    """One claim of a sentence, with everything that limits when it holds."""

    subject: Field | None
    relation: Field
    object: Field | None
    arguments: tuple[Field, ...]
    constraints: tuple[Field, ...]
    attribution: Field | None
    negated: bool
    modality: str | None
    mood: str
    confidence: float
    anchor: Span  # the word that stands for the predicate
    sentence: Span

    @property
    def text(self) -> str:
        """The claim as one line, with every qualifier."""
        return self._claim_record(0)["text"]

    def __repr__(self) -> str:
        return self.text

    def quadruples(self) -> list[tuple[str | None, str, str | None, str | None]]:
        """(subject, relation, object, constraint) as strings, one for each constraint."""
        triple = (_text(self.subject) or None, self.relation.text, _text(self.object) or None)
        return [(*triple, c.text) for c in self.constraints] or [(*triple, None)]

    def to_claim(self) -> Claim:
        return Claim(
            _text(self.subject),
            self.relation.text,
            _text(self.object),
            tuple(argument.text for argument in self.arguments),
            tuple((str(constraint.kind), constraint.text) for constraint in self.constraints),
            _text(self.attribution),
            self.negated,
            self.modality,
            self.mood,
            self.confidence,
        )

    def to_dict(self, doc_id: str | None = None, *, offset: int = 0) -> dict[str, Any]:
        """The JSON Lines record. `offset` is where the Doc begins in a larger document."""
        # Each record repeats its sentence, so a run-on's records would grow with its square.
        first = max(self.sentence.start, self.anchor.start - MAX_QUOTED_TOKENS)
        end = min(self.sentence.end, first + 2 * MAX_QUOTED_TOKENS)
        fields = (self.subject, self.relation, self.object, self.attribution)
        for field in filter(None, (*fields, *self.arguments, *self.constraints)):
            for span in field.spans:  # a lead-in may lie far above its item
                first, end = min(first, span.start), max(end, span.end)
        start, reach = self.anchor.start, MAX_QUOTED_REACH
        quoted = self.anchor.doc[max(first, start - reach) : min(end, start + reach)]
        sentence = quoted.text
        start = offset + quoted.start_char + len(sentence) - len(sentence.lstrip())
        sentence = sentence.strip()
        return {
            "schema_version": SCHEMA_VERSION,
            "doc_id": doc_id,
            **self._claim_record(offset),
            "sentence": sentence,
            "sentence_offsets": [start, start + len(sentence)],
        }

    def _claim_record(self, offset: int) -> dict[str, Any]:
        words = filter(None, (self.subject, self.relation, self.object, *self.arguments))
        record = {
            "text": "",
            "subject": self.subject and self.subject.to_dict(offset),
            "relation": self.relation.to_dict(offset),
            "object": self.object and self.object.to_dict(offset),
            "arguments": [argument.to_dict(offset) for argument in self.arguments],
            "constraints": [constraint.to_dict(offset) for constraint in self.constraints],
            "attribution": self.attribution and self.attribution.to_dict(offset),
            "negated": self.negated,
            "modality": self.modality,
            "mood": self.mood,
            "confidence": self.confidence,
        }
        return record | {
            "text": " ".join([*map(str, words), *map("[{}]".format, qualifiers(record))])
        }


def qualifiers(record: dict[str, Any]) -> list[str]:
    """All that keeps a record from being a plain fact, as `name: value` or `negated`."""
    named = [(constraint["kind"], constraint["text"]) for constraint in record["constraints"]]
    named += [("attribution", record["attribution"] and record["attribution"]["text"])]
    named += [("modality", record["modality"])]
    named += [("mood", record["mood"] != STATEMENT and record["mood"])]
    return [f"{name}: {value}" for name, value in named if value] + ["negated"] * record["negated"]


def register_extension(name: str = DEFAULT_EXTENSION) -> None:
    """Make `doc._.<name>` and `span._.<name>` read the stored tuples."""
    register_getter(name, get_tuples, "cte_argument")


def set_tuples(
    doc: Doc,
    drafts: Iterable[Draft],
    extension: str = DEFAULT_EXTENSION,
    links: Iterable[Span] = (),
) -> None:
    """Replace the tuples of a Doc. Each is stored with its anchor, and each field keeps the
    `links` that lie inside it."""
    _STORE.clear(doc, extension)
    link_at = {link.start: link for link in links}
    for draft in drafts:
        origin = doc[draft.anchor].idx
        stored = {
            "fields": [_store_field(doc, part, origin, link_at) for part in draft.parts],
            "implied": draft.implied,
            "negated": draft.negated,
            "modality": draft.modality,
            "mood": draft.mood,
            "confidence": draft.confidence,
        }
        _STORE.add(doc, extension, origin, stored)


def copy_tuples(source: Doc, source_extension: str, target: Doc, extension: str) -> None:
    """Replace the tuples of a Doc with those of another that has the same text."""
    _STORE.clear(target, extension)
    for origin, entry in _STORE.entries(source, source_extension):
        sentence = _char_span(source, origin, origin + 1).sent
        extent = [sentence.start_char - origin, sentence.end_char - origin]
        target.user_data[_STORE.key(extension, origin)] = entry | {"sentence": extent}


def get_tuples(owner: Doc | Span, extension: str = DEFAULT_EXTENSION) -> list[Tuple]:
    """The tuples whose predicate lies in a Doc or Span, in text order."""
    found, sentence = [], None
    for origin, entry in _STORE.entries(owner, extension):
        anchor = _char_span(owner.doc, origin, origin + 1)
        if sentence is None or anchor.start >= sentence.end:
            sentence = _find_sentence(anchor, origin, entry)
        found += [_read_tuple(data, origin, anchor, sentence) for data in entry["tuples"]]
    return [item for item in found if item]


def to_draft(item: Tuple) -> Draft:
    labelled = [(SUBJECT, item.subject), (RELATION, item.relation), (OBJECT, item.object)]
    labelled += [(ARGUMENT, argument) for argument in item.arguments]
    labelled += [(str(constraint.kind), constraint) for constraint in item.constraints]
    labelled += [(ATTRIBUTION, item.attribution)]
    parts = [
        Part(label, [token.i for span in field.spans for token in span if not token.is_space])
        for label, field in labelled
        if field and field.spans
    ]
    flags = (item.negated, item.modality, item.mood, item.confidence)
    return Draft(item.anchor.start, parts, item.relation.implied, *flags)


def _find_sentence(anchor: Span, origin: int, entry: dict[str, Any]) -> Span:
    """A Doc without sentences falls back on the one in which the tuple was found."""
    doc = anchor.doc
    if doc.has_annotation("SENT_START"):
        return anchor.sent
    if "sentence" not in entry:
        return doc[:]
    start, end = (origin + offset for offset in entry["sentence"])
    return _char_span(doc, max(start, 0), min(end, doc[-1].idx + len(doc[-1])))


def _text(field: Field | None) -> str:
    return field.text if field else ""


def _char_span(doc: Doc, start: int, end: int, label: str = "", kb_id: str = "") -> Span:
    span = doc.char_span(start, end, label, kb_id, alignment_mode="expand")
    if span is None:
        raise ValueError(f"A stored tuple points to characters {start}-{end}, outside any token.")
    return span


def _store_field(doc: Doc, part: Part, origin: int, link_at: dict[int, Span]) -> list[Any]:
    pieces = part.pieces(doc, origin)
    links = [
        [link.start_char - origin, link.end_char - origin, link.label_, link.kb_id_]
        for link in filter(None, map(link_at.get, part.tokens))
        if link.end - 1 in part.tokens
    ]
    return [part.label, pieces, *links]


def _read_tuple(data: dict[str, Any], origin: int, anchor: Span, sentence: Span) -> Tuple | None:
    doc, implied = anchor.doc, data["implied"]
    length = doc[-1].idx + len(doc[-1])
    single: dict[str, Field] = {RELATION: Field(implied or "", (), (), implied)}
    arguments, constraints = [], []
    for label, pieces, *links in data["fields"]:
        offsets = tuple((origin + start, origin + end) for start, end in pieces)
        if offsets[0][0] < 0 or offsets[-1][1] > length:
            # Span.as_doc cut this field off, and the rest would claim more than the text did.
            return None
        linked = tuple(_char_span(doc, origin + a, origin + b, *names) for a, b, *names in links)
        field = _read_field(doc, label, offsets, implied if label == RELATION else None, linked)
        if label == ARGUMENT:
            arguments.append(field)
        elif field.kind:
            constraints.append(field)
        else:
            single[label] = field
    return Tuple(
        single.get(SUBJECT),
        single[RELATION],
        single.get(OBJECT),
        tuple(sorted(arguments, key=attrgetter("offsets"))),
        tuple(sorted(constraints, key=attrgetter("offsets"))),
        single.get(ATTRIBUTION),
        data["negated"],
        data["modality"],
        data["mood"],
        data["confidence"],
        anchor,
        _widen(sentence, [*single.values(), *arguments, *constraints]),
    )


def _widen(sentence: Span, fields: list[Field]) -> Span:
    """The sentences from the first field to the last: a list item's begin at its lead-in."""
    doc, spans = sentence.doc, [span for field in fields for span in field.spans] or [sentence]
    first, last = min(span.start for span in spans), max(span.end for span in spans) - 1
    if sentence.start <= first and last < sentence.end:
        return sentence
    if doc.has_annotation("SENT_START"):
        first, last = doc[first].sent.start, doc[last].sent.end - 1
    return doc[min(sentence.start, first) : max(sentence.end, last + 1)]


def _read_field(
    doc: Doc, label: str, offsets: Offsets, implied: str | None, links: tuple[Span, ...]
) -> Field:
    spans = tuple(_char_span(doc, start, end) for start, end in offsets)
    words = [implied] if implied else []
    for span, (start, end) in zip(spans, offsets, strict=True):
        words += span.text[start - span.start_char : end - span.start_char].split()
    text = " ".join(words)
    kind = None if label in FIELD_LABELS else label
    role = condition_role(text) if kind == CONDITIONAL else None
    dates = date_bounds(text) if kind == TEMPORAL else (None, None)
    return Field(text, spans, offsets, implied, kind, role, *dates, links)
