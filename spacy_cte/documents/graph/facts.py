"""From records to a graph: nodes that merge across documents, and facts with their evidence."""

import pickle
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...claims import SPATIAL, TEMPORAL
from ...drafts import ARGUMENT, ATTRIBUTION, OBJECT, RELATION, SUBJECT
from ...tuples import qualifiers
from ..fields import ASSERTED, FieldRecord, Record, labelled_fields, qualifier_columns, status
from ..periods import joint_period
from ..saved.versions import document_key, keep_latest
from .nodes import DocumentNodes, Mention, Node, NodeKind, entities_by_name, stable_id

GRAPH_VERSION = 1

_NODE_LABELS = (SUBJECT, OBJECT, ARGUMENT, SPATIAL, ATTRIBUTION)
# Times without ISO bounds that mean the same whenever they are written.
_FIXED_TIME = re.compile(
    r".*(?<![^ ])[12]\d{3}s?(?![^ ,]).*|.* century|(?:hour|dai|week|month|year|annual)ly"
    r"|(?:every|each) \w+|for (?!the )[\w -]+ (?:hour|day|week|month|year|decade)s?",
    re.IGNORECASE,
)


class Part(NamedTuple):
    """A field of a fact. Times and conditions have no node."""

    label: str  # for a constraint, its kind
    text: str
    node: str | None = None
    role: str | None = None
    date_start: str | None = None
    date_end: str | None = None


class Evidence(NamedTuple):
    doc_id: str | None
    doc_date: str | None
    page: int | None
    heading: str | None
    sentence: str
    sentence_start: int
    sentence_end: int
    offsets: tuple[tuple[str, int, int], ...]  # (label, start, end) of each piece of each field
    confidence: float


@dataclass(slots=True)
class Fact:
    """A claim, in the words of its first evidence."""

    id: str
    parts: tuple[Part, ...]
    properties: dict[str, Any]  # as in FACT_PROPERTIES, without those that are None
    evidence: list[Evidence] = field(default_factory=list)

    def node(self, label: str) -> str | None:
        return next((part.node for part in self.parts if part.label == label), None)


@dataclass
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)
    facts: dict[str, Fact] = field(default_factory=dict)


FACT_PROPERTIES: dict[str, type] = {
    "text": str,
    "label": str,
    "relation": str,
    "status": str,
    "plain": bool,
    "negated": bool,
    "modality": str,
    "mood": str,
    "arguments": str,
    "temporal": str,
    "spatial": str,
    "conditional": str,
    "other_constraints": str,
    "attribution": str,
    "date_start": str,
    "date_end": str,
    "confidence": float,
}


def build_graph(records: Iterable[Record]) -> Graph:
    """Of a document that comes in several versions, the last counts."""
    documents: dict[Any, list[bytes]] = {}  # a record is several times smaller when packed
    for record in keep_latest([records]):
        documents.setdefault(document_key(record), []).append(pickle.dumps(record))
    finders, linked_names = {}, set[tuple[str, Node]]()
    for key, packed in documents.items():
        group = list(map(pickle.loads, packed))
        finders[key] = DocumentNodes(group)
        linked_names.update(finders[key].linked_names(group))
    graph, entities = Graph(), entities_by_name(sorted(linked_names))
    for key in list(documents):
        finder = finders.pop(key)
        for record in map(pickle.loads, documents.pop(key)):
            _add(graph, record, finder, entities)
    for fact in graph.facts.values():
        fact.evidence = list(dict.fromkeys(fact.evidence))
        fact.properties["confidence"] = max(item.confidence for item in fact.evidence)
    return graph


def _add(graph: Graph, record: Record, finder: DocumentNodes, entities: dict[str, Node]) -> None:
    fields = list(labelled_fields(record))
    mentions = [finder.mention(*pair) if pair[0] in _NODE_LABELS else None for pair in fields]
    mentions = [m and m._replace(node=entities.get(m.node.id, m.node)) for m in mentions]
    is_shared = _is_shared(fields, mentions)
    keys = [_part_key(*pair, m, is_shared) for pair, m in zip(fields, mentions, strict=True)]
    fact_id = stable_id(
        "f",
        None if is_shared else document_key(record),
        sorted(keys, key=str),
        *(record[name] for name in ("negated", "modality", "mood")),
    )
    if fact_id not in graph.facts:
        parts = []
        for (label, item), mention, key in zip(fields, mentions, keys, strict=True):
            node = mention and mention.node
            if node and is_shared and node.kind == NodeKind.PHRASE:
                node = node._replace(id=stable_id("p", fact_id, key))  # it belongs to no document
            if node:
                graph.nodes.setdefault(node.id, node)
            details = (item.get(name) for name in ("role", "date_start", "date_end"))
            parts.append(Part(label, item["text"], node.id if node else None, *details))
        graph.facts[fact_id] = Fact(fact_id, tuple(parts), _properties(record))
    graph.facts[fact_id].evidence.append(evidence_of(record))


def evidence_of(record: Record) -> Evidence:
    return Evidence(
        record["doc_id"],
        record.get("doc_date"),
        record.get("page"),
        record.get("heading"),
        record["sentence"],
        record["sentence_offsets"][0],
        record["sentence_offsets"][1],
        tuple((name, a, b) for name, item in labelled_fields(record) for a, b in item["offsets"]),
        float(record["confidence"]),
    )


def _is_shared(fields: list[tuple[str, FieldRecord]], mentions: list[Mention | None]) -> bool:
    """Whether another document can state the same fact: it is about a name, in its own words."""
    subject = mentions[0] if fields[0][0] == SUBJECT else None
    return (
        subject is not None
        and subject.node.kind in (NodeKind.ENTITY, NodeKind.NAME)
        and not any(mention.needs_context for mention in mentions if mention)
        and not any(_is_floating(*pair) for pair in fields)
    )


def _is_floating(label: str, item: FieldRecord) -> bool:
    """A time such as "on Monday" that nothing has fixed."""
    if label != TEMPORAL or item["date_start"] or item["date_end"]:
        return False
    return not _FIXED_TIME.fullmatch(item["text"])


def _part_key(label: str, item: FieldRecord, mention: Mention | None, is_shared: bool) -> list[Any]:
    if mention:
        node = mention.node
        by_words = is_shared and node.kind == NodeKind.PHRASE
        return [label, mention.preposition, node.label.casefold() if by_words else node.id]
    if item.get("date_start") or item.get("date_end"):
        return [label, item["date_start"], item["date_end"]]
    return [label, item["offsets"] if _is_floating(label, item) else None, item["text"].casefold()]


def _properties(record: Record) -> dict[str, Any]:
    limits = [f"[{qualifier}]" for qualifier in qualifiers(record)]
    words = [
        (item.get("coreferent") or item)["text"]
        for item in filter(None, (record[SUBJECT], record[RELATION], record[OBJECT]))
    ]
    arguments = [argument["text"] for argument in record["arguments"]]
    start, end = joint_period(record["constraints"])
    standing = status(record)
    properties = {
        "text": " ".join([*words, *arguments, *limits]),
        "label": " ".join([record[RELATION]["text"], *map("[{}]".format, arguments), *limits]),
        "relation": record[RELATION]["text"],
        "status": standing,
        "plain": standing == ASSERTED and not limits,
        **{name: record[name] for name in ("negated", "modality", "mood")},
        **qualifier_columns(record),
        "date_start": start,
        "date_end": end,
    }
    return {name: value for name, value in properties.items() if value is not None}
