"""What a model's outputs mean: from annotations to targets and losses, and from logits back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy
from thinc.api import NumpyOps

from ..models.heads import pad
from .sentences import Entity, Link, Sentence, count_labels
from .windows import Window

Outputs = tuple[numpy.ndarray, numpy.ndarray]  # logits of pairs, and of each piece's entity tag
_OUTSIDE, _BEGIN, _INSIDE = range(3)
_TAG_WEIGHT = 0.5
_softmax: Callable[[Any], numpy.ndarray] = NumpyOps().softmax


@dataclass
class Schema:
    labels: list[str] = field(default_factory=list)
    entity_types: list[str] = field(default_factory=list)  # empty if the model finds no entities
    # In logits, for each label. A confidence of one half lies at the label's threshold.
    thresholds: list[float] = field(default_factory=list)

    @classmethod
    def of(
        cls, sentences: Sequence[Sentence], learn_entities: bool = False, more: Iterable[str] = ()
    ) -> "Schema":
        labels = sorted({*count_labels(sentences), *more})
        if not labels:
            raise ValueError("The training sentences hold no relation, so there are no labels.")
        types = {entity.type for sentence in sentences for entity in sentence.entities} - {""}
        if learn_entities and not types:
            raise ValueError("No entity of the training sentences has a type to learn.")
        return cls(labels, sorted(types) if learn_entities else [], [0.0] * len(labels))

    @property
    def n_tags(self) -> int:
        return 1 + 2 * len(self.entity_types)

    def pair_targets(self, window: Window) -> numpy.ndarray:
        """(n_entities, n_entities, n_labels): True for each link."""
        position = {entity: index for index, entity in enumerate(window.entities)}
        targets = numpy.zeros((*window.wanted.shape, len(self.labels)), dtype=bool)
        for head, tail, label in window.sentence.links:
            if head in position and tail in position and label in self.labels:
                targets[position[head], position[tail], self.labels.index(label)] = True
        return targets

    def supervised(self, window: Window) -> Window:
        """The window without the pairs about which nothing is known."""
        if window.sentence.exhaustive:
            return window
        return replace(window, wanted=window.wanted & self.pair_targets(window).any(-1))

    def can_learn_from(self, window: Window) -> bool:
        return bool(window.wanted.any() or self.entity_types)

    def loss(
        self,
        windows: Sequence[Window],
        outputs: Outputs,
        positive_weights: numpy.ndarray | float = 1.0,
        known_labels: numpy.ndarray | bool = True,
    ) -> tuple[float, Outputs]:
        """A sigmoid's cross-entropy for each pair and label, a softmax's for each piece's tag."""
        logits, tag_logits = outputs
        targets = pad([self.pair_targets(window) for window in windows], False)
        wanted = pad([window.wanted for window in windows], False)[..., None] & known_labels
        weights = (wanted * numpy.where(targets, positive_weights, 1)).astype("float32")
        errors = numpy.where(targets, -logits, logits)
        loss = (weights * numpy.logaddexp(0, errors)).sum()
        tags = pad([self._tag_targets(window) for window in windows], -1)
        is_right, is_word = tags[..., None] == numpy.arange(self.n_tags), tags[..., None] >= 0
        probabilities = _softmax(tag_logits)
        loss -= _TAG_WEIGHT * numpy.log(probabilities[is_right] + 1e-9).sum()
        d_tags = _TAG_WEIGHT * (probabilities - is_right) * is_word
        return float(loss), (weights * (_sigmoid(logits) - targets), d_tags)

    def links(
        self, window: Window, logits: numpy.ndarray, threshold: float = 0.5
    ) -> Iterator[tuple[Link, float]]:
        """The links of one window, each with its confidence."""
        n = len(window.entities)
        confidences = _sigmoid(logits[:n, :n] - self.thresholds)
        found = numpy.argwhere((confidences >= threshold) & window.wanted[..., None])
        for head, tail, label in found.tolist():
            link = Link(window.entities[head], window.entities[tail], self.labels[label])
            yield link, float(confidences[head, tail, label])

    def entities(self, scored: Iterable[tuple[Window, numpy.ndarray]]) -> Iterator[Entity]:
        """The entities of one sentence, from its windows and their tag logits.

        Boundaries are chosen whatever the type, so that doubt between types loses no entity.
        """
        scored = list(scored)
        tags = numpy.zeros((len(scored[0][0].sentence.words), self.n_tags))
        for window, logits in scored:
            tags[window.first_word :][: len(window.word_pieces)] += _softmax(
                logits[window.word_pieces]
            )
        begin, inside = tags[:, _BEGIN::2], tags[:, _INSIDE::2]
        is_outside = tags[:, _OUTSIDE] >= begin.sum(1) + inside.sum(1)
        cuts = is_outside | (begin.sum(1) > inside.sum(1)) | numpy.append(True, is_outside[:-1])
        starts = numpy.flatnonzero(cuts).tolist()
        for start, end in zip(starts, [*starts[1:], len(tags)], strict=True):
            if not is_outside[start]:
                kind = (begin[start:end] + inside[start:end]).sum(0).argmax()
                yield Entity(start, end, self.entity_types[kind])

    def _tag_targets(self, window: Window) -> numpy.ndarray:
        """(n_pieces,): -1 where there is no tag.

        Every piece has one, since another tokenizer may start a word at it.
        """
        targets = numpy.full(len(window.pieces), -1)
        if self.entity_types and window.sentence.exhaustive:
            tags = numpy.full(len(window.sentence.words), _OUTSIDE)
            for start, end, kind in window.sentence.entities:
                if kind in self.entity_types:
                    tags[start:end] = 2 * self.entity_types.index(kind) + _INSIDE
                    tags[start] = 2 * self.entity_types.index(kind) + _BEGIN
            tags = tags[window.first_word :][: len(window.word_pieces)]
            lengths = numpy.diff(window.word_pieces, append=len(targets) - 1)
            targets[1:-1] = numpy.repeat(tags + tags % 2, lengths)  # as inside tags
            targets[window.word_pieces] = tags
        return targets


def _sigmoid(logits: numpy.ndarray) -> numpy.ndarray:
    return 0.5 + 0.5 * numpy.tanh(0.5 * logits)
