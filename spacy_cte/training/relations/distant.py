"""Distant labels: two names in a sentence get the property that joins them in a graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from ...knowledge.entities import Entity as Record
from ...relations.sentences import Entity, Sentence

_INSTANCE_OF = "P31"
_MAX_WORDS = 7  # of a name
_MAX_CODE = 3  # characters
_REVERSED = "^"


class DistantLabeller:
    """`labels` maps a property's id to a label; with `^` before the id, the pair is reversed."""

    def __init__(self, records: Iterable[Record], labels: Mapping[str, str]) -> None:
        self._names: dict[str, set[str]] = defaultdict(set)
        self._labels: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._titles: dict[str, str] = {}
        self._classes: dict[str, str] = {}
        for record in records:
            if record.label and not record.is_property:
                self._titles[record.id] = record.label
                # Short and lower-case aliases are mostly codes, such as "in" for India.
                aliases = (a for a in record.aliases if len(a) > _MAX_CODE and not a.islower())
                for name in (record.label, *aliases):
                    self._names[_key(name)].add(record.id)
            for name, target in record.edges:
                if name == _INSTANCE_OF:
                    self._classes.setdefault(record.id, target)
                if label := labels.get(name):
                    self._labels[record.id, target].add(label)
                if label := labels.get(_REVERSED + name):
                    self._labels[target, record.id].add(label)
        related = {item for pair in self._labels for item in pair}
        self._names = {name: ids & related for name, ids in self._names.items() if ids & related}

    def __call__(self, words: Sequence[str]) -> Sentence:
        mentions = list(self._mentions(words))
        relations = [
            (head, tail, label)
            for (head, head_ids), (tail, tail_ids) in permutations(mentions, 2)
            for head_id in head_ids
            for tail_id in tail_ids - head_ids
            for label in self._labels.get((head_id, tail_id), ())
        ]
        return Sentence.build(words, (entity for entity, _ in mentions), relations)

    def _mentions(self, words: Sequence[str]) -> Iterator[tuple[Entity, set[str]]]:
        """The longest names, from left to right."""
        free = 0
        for start in range(len(words)):
            for end in range(min(len(words), start + _MAX_WORDS), start, -1):
                if start >= free and (ids := self._names.get("".join(words[start:end]))):
                    kind = self._titles.get(self._classes.get(min(ids), ""), "")
                    free = end
                    yield Entity(start, end, kind), ids


def _key(name: str) -> str:
    """Without spaces, so that it does not depend on a tokenizer."""
    return "".join(name.split())
