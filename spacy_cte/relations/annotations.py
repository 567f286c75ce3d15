"""`doc._.relations`: the data model, its storage on a Doc, and its records."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc, Span

from ..extensions import TokenStore, register_getter

DEFAULT_EXTENSION = "relations"
_STORE = TokenStore("relations", "_cte_relations", version=1)
SCHEMA_VERSION = 1
MAX_QUOTED_TOKENS = 300  # of a record's sentence, on each side of its two entities


@dataclass(frozen=True, repr=False)
class Relation:
    head: Span
    tail: Span
    label: str
    confidence: float = 1.0

    def __repr__(self) -> str:
        return f"{self.label}({self.head}, {self.tail})"

    def to_dict(self, doc_id: str | None = None, *, offset: int = 0) -> dict[str, Any]:
        """The JSON Lines record. `offset` is where the Doc begins in a larger document."""
        doc = self.head.doc
        first, last = min(self.head.start, self.tail.start), max(self.head.end, self.tail.end)
        # Each record repeats its sentence, so a run-on's records would grow with its square.
        lowest, highest = max(0, first - MAX_QUOTED_TOKENS), min(len(doc), last + MAX_QUOTED_TOKENS)
        start = next((i for i in range(first, lowest, -1) if doc[i].is_sent_start), lowest)
        end = next((i for i in range(last, highest) if doc[i].is_sent_start), highest)
        text = doc[start:end].text
        begin = offset + doc[start].idx + len(text) - len(text.lstrip())
        return {
            "schema_version": SCHEMA_VERSION,
            "doc_id": doc_id,
            "text": " ".join(repr(self).split()),
            "head": _entity_record(self.head, offset),
            "label": self.label,
            "tail": _entity_record(self.tail, offset),
            "confidence": self.confidence,
            "sentence": text.strip(),
            "sentence_offsets": [begin, begin + len(text.strip())],
        }


def relation_records(
    doc: Doc, doc_id: str | None = None, *, offset: int = 0, extension: str = DEFAULT_EXTENSION
) -> list[dict[str, Any]]:
    return [item.to_dict(doc_id, offset=offset) for item in get_relations(doc, extension)]


def register_relations(name: str = DEFAULT_EXTENSION) -> None:
    """Make `doc._.<name>` and `span._.<name>` read the stored relations."""
    register_getter(name, get_relations, "syntax_re")


def set_relations(
    doc: Doc, relations: Iterable[Relation], extension: str = DEFAULT_EXTENSION
) -> None:
    """Replace the relations of a Doc. Each is stored with the first token of its head."""
    _STORE.clear(doc, extension)
    for item in relations:
        origin = item.head.start_char
        ends = [
            [span.start_char - origin, span.end_char - origin, span.label_, span.kb_id_]
            for span in (item.head, item.tail)
        ]
        _STORE.add(doc, extension, origin, [*ends, item.label, item.confidence])


def get_relations(owner: Doc | Span, extension: str = DEFAULT_EXTENSION) -> list[Relation]:
    """The relations whose head begins in a Doc or Span, in the order of their heads."""
    doc, found = owner.doc, []
    for origin, entry in _STORE.entries(owner, extension):
        for *ends, label, confidence in entry["relations"]:
            head, tail = (_read_span(doc, origin, *end) for end in ends)
            if head and tail:
                found.append(Relation(head, tail, label, confidence))
    return found


def _read_span(doc: Doc, origin: int, start: int, end: int, label: str, kb_id: str) -> Span | None:
    """None if `Span.as_doc` has cut the entity off."""
    if origin + start < 0 or origin + end > doc[-1].idx + len(doc[-1]):
        return None
    return doc.char_span(origin + start, origin + end, label, kb_id, alignment_mode="expand")


def _entity_record(span: Span, offset: int) -> dict[str, Any]:
    offsets = [[span.start_char + offset, span.end_char + offset]]
    return {"text": span.text, "offsets": offsets, "type": span.label_}
