"""The node that a field stands for, and how far its identity reaches."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from ...claims import SPATIAL
from ...drafts import OBJECT, SUBJECT
from ...knowledge.names import name_key
from ...lexicon import PREPOSITIONS
from ..fields import FieldRecord, Record, labelled_fields
from ..names import Names, is_pronoun, without_titles
from ..saved.versions import document_key

_PREPOSITION = re.compile(rf"(?:(?:according|{'|'.join(sorted(PREPOSITIONS))}) )+", re.IGNORECASE)
# "The company" and "his deputy" lean on their text; "the capital of Peru" and "a plant" do not.
_POINTING = re.compile(
    r"\b(?:I|me|my|we|us|our|you|your|he|him|she|it|they|them|this|these|those|such|here|there)\b"
    r"|^(?i:that|this|these|those|such|my|our|your)\b|^(?i:the) (?!.* (?:of|in) (?:the )?[A-Z])"
)


class NodeKind(StrEnum):
    ENTITY = "entity"  # linked to a knowledge base
    NAME = "name"
    PHRASE = "phrase"
    PRONOUN = "pronoun"


class Node(NamedTuple):
    id: str
    label: str
    kind: NodeKind
    kb_id: str | None = None


class Mention(NamedTuple):
    node: Node
    preposition: str
    needs_context: bool  # its words would mean something else in another document


def stable_id(prefix: str, *key: Any) -> str:
    return prefix + hashlib.sha256(json.dumps(key).encode()).hexdigest()[:20]


def split_preposition(text: str) -> tuple[str, str]:
    match = _PREPOSITION.match(text)
    return (match[0].strip().lower(), text[match.end() :]) if match else ("", text)


def whole_link(field: FieldRecord, words: str) -> dict[str, Any] | None:
    """The link that covers `words`, the end of a field, but for an article or title.

    "Ada Byrne's dog" holds a link and is not that entity.
    """
    if not field["links"] or len(field["offsets"]) != 1:
        return None
    link = max(field["links"], key=lambda link: link["offsets"][1])
    start, end = link["offsets"]
    is_whole = end >= field["offsets"][0][1] - words.endswith(".")
    return link if is_whole and end - start >= len(without_titles(words).rstrip(".")) else None


class DocumentNodes:
    """Finds the nodes of one document's fields."""

    def __init__(self, records: list[Record]) -> None:
        fields = [pair for record in records for pair in labelled_fields(record)]
        self._key = document_key(records[0])
        self._names = Names(
            {record["sentence"] for record in records},
            (split_preposition(field["text"])[1] for label, field in fields if label == SPATIAL),
        )
        self._links_by_end = {
            link["offsets"][1]: link for _, field in fields for link in field["links"]
        }

    def mention(self, label: str, field: FieldRecord) -> Mention:
        if coreferent := field.get("coreferent"):
            ends = [end for _, end in coreferent["offsets"] if end in self._links_by_end]
            field = coreferent | {"links": [self._links_by_end[end] for end in ends]}
        is_bare = label in (SUBJECT, OBJECT) or coreferent
        preposition, words = ("", field["text"]) if is_bare else split_preposition(field["text"])
        name = self._names.full_name(words)
        if link := whole_link(field, words):
            node = Node(link["id"], link["label"] or words, NodeKind.ENTITY, link["id"])
        elif name:
            node = Node(name_id(name), name, NodeKind.NAME)
        elif is_pronoun(words):
            node = Node(stable_id("p", self._key, field["offsets"]), words, NodeKind.PRONOUN)
        else:
            node = Node(stable_id("p", self._key, words.casefold()), words, NodeKind.PHRASE)
        needs_context = node.kind == NodeKind.PRONOUN or (
            node.kind == NodeKind.PHRASE and _leans_on_text(words)
        )
        return Mention(node, preposition, needs_context)

    def linked_names(self, records: Iterable[Record]) -> Iterable[tuple[str, Node]]:
        """The id that each linked full name would have without its link, and its entity."""
        for record in records:
            for label, field in labelled_fields(record):
                if field["links"] and (node := self.mention(label, field).node).kb_id:
                    for words in (node.label, split_preposition(field["text"])[1]):
                        if name := self._names.full_name(words):
                            yield name_id(name), node


def _leans_on_text(words: str) -> bool:
    is_short_name = all(word[0].isupper() for word in words.split())
    return is_short_name or bool(_POINTING.search(words))


def name_id(name: str) -> str:
    return stable_id("n", name_key(name))


def entities_by_name(pairs: Iterable[tuple[str, Node]]) -> dict[str, Node]:
    """A name stands for an entity only if no link gives it to another."""
    found: dict[str, dict[str, Node]] = defaultdict(dict)
    for name, node in pairs:
        found[name].setdefault(node.id, node)
    return {name: [*nodes.values()][0] for name, nodes in found.items() if len(nodes) == 1}
