"""A sentence with its entities and relations, as plain data."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple


class Entity(NamedTuple):
    start: int
    end: int  # exclusive, in words
    type: str = ""


class Link(NamedTuple):
    head: int  # positions in the sentence's entities
    tail: int
    label: str


@dataclass(frozen=True)
class Sentence:
    words: tuple[str, ...]
    entities: tuple[Entity, ...] = ()  # in the order of the text
    links: tuple[Link, ...] = ()
    # Whether a pair without a link has no relation. If not, nothing is known about it.
    exhaustive: bool = True

    @classmethod
    def build(
        cls,
        words: Iterable[str],
        entities: Iterable[Entity],
        relations: Iterable[tuple[Entity, Entity, str]],
        exhaustive: bool = True,
    ) -> "Sentence":
        """Orders the entities, those that only a relation names included, and drops repeats."""
        relations = list(relations)
        ordered = sorted({*entities, *(entity for item in relations for entity in item[:2])})
        position = {entity: index for index, entity in enumerate(ordered)}
        links = {Link(position[head], position[tail], label) for head, tail, label in relations}
        return cls(tuple(words), tuple(ordered), tuple(sorted(links)), exhaustive)

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def relations(self) -> list[tuple[Entity, Entity, str]]:
        return [(self.entities[h], self.entities[t], label) for h, t, label in self.links]


def count_labels(sentences: Iterable[Sentence]) -> Counter[str]:
    return Counter(link.label for sentence in sentences for link in sentence.links)


def keep_frequent_labels(sentences: Sequence[Sentence], limit: int) -> list[Sentence]:
    kept = dict(count_labels(sentences).most_common(limit))
    return [replace(s, links=tuple(x for x in s.links if x.label in kept)) for s in sentences]


def without_types(sentences: Iterable[Sentence]) -> list[Sentence]:
    return [replace(s, entities=tuple(Entity(*e[:2]) for e in s.entities)) for s in sentences]


def hold_out(sentences: Sequence[Sentence], share: float) -> tuple[list[Sentence], list[Sentence]]:
    """The rest, and a random share. Copies of a sentence stay together.

    The rest keeps every label and entity type, since a model has only those that it trains on.
    """
    texts = sorted({sentence.text for sentence in sentences})
    held = set(random.Random(0).sample(texts, int(share * len(texts))))
    taught = {name for s in sentences if s.text not in held for name in _names(s)}
    for sentence in sentences:
        if not _names(sentence) <= taught:
            taught |= _names(sentence)
            held.discard(sentence.text)
    return [s for s in sentences if s.text not in held], [s for s in sentences if s.text in held]


def _names(sentence: Sentence) -> set[tuple[str, str]]:
    labels = {("relation", link.label) for link in sentence.links}
    return labels | {("entity", entity.type) for entity in sentence.entities}
