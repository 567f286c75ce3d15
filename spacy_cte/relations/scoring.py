"""Relation scores over whole sets, so a gold relation that was never a candidate is missed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy
from spacy.training import Example

from .annotations import DEFAULT_EXTENSION, Relation, get_relations
from .docs import gold_relations, is_exhaustive

_CANDIDATES = numpy.arange(-7, 3, 0.25)  # thresholds, in logits
_RARE = 10  # dev relations at which a label's own threshold counts as much as the common one


def score_relations(
    examples: Iterable[Example], *, extension: str = DEFAULT_EXTENSION, **kwargs: Any
) -> dict[str, Any]:
    """A relation is right if its label and the characters of both its entities are."""
    pairs = []
    for example in examples:
        gold = set(map(_by_characters, gold_relations(example.reference, extension)))
        found = set(map(_by_characters, get_relations(example.predicted, extension)))
        if not is_exhaustive(example.reference):
            listed = {item[:2] for item in gold}
            found = {item for item in found if item[:2] in listed}
        if gold or example.reference.has_annotation("ENT_IOB"):
            pairs.append((gold, found))
    return {f"relations_{name}": v if pairs else None for name, v in score_sets(pairs).items()}


def score_sets(pairs: Iterable[tuple[set[Any], set[Any]]]) -> dict[str, Any]:
    """From (gold, predicted) sets of (head, tail, label). The macro mean is over gold labels."""
    gold, found, right = Counter[str](), Counter[str](), Counter[str]()
    for expected, predicted in pairs:
        for counter, items in ((gold, expected), (found, predicted), (right, expected & predicted)):
            counter.update(label for *_, label in items)
    by_label = {label: _prf(right[label], found[label], gold[label]) for label in sorted(gold)}
    return _prf(right.total(), found.total(), gold.total()) | {
        "macro_f": sum(scores["f"] for scores in by_label.values()) / max(len(gold), 1),
        "per_type": by_label,
    }


def choose_thresholds(
    logits: numpy.ndarray,
    targets: numpy.ndarray,
    labels: Sequence[str],
    gold: Mapping[str, int],
    by_label: bool,
) -> list[float]:
    """The thresholds with the best macro-F1. logits, targets: (n_pairs, n_labels).

    With `by_label`, each moves from the common one to its own best as its evidence grows.
    """
    counts = numpy.array([gold.get(label, 0) for label in labels])
    scores = numpy.zeros((len(_CANDIDATES), len(labels)))
    for row, threshold in zip(scores, _CANDIDATES, strict=True):
        found = logits >= threshold
        row[:] = 2 * (found & targets).sum(0) / numpy.maximum(found.sum(0) + counts, 1)
    common = _best(scores.sum(1), 0.0)
    own = numpy.array([_best(column, common) for column in scores.T])
    return (common + by_label * (own - common) * counts / (counts + _RARE)).tolist()


def _by_characters(item: Relation) -> tuple[Any, ...]:
    return *((span.start_char, span.end_char) for span in (item.head, item.tail)), item.label


def _best(scores: numpy.ndarray, default: float) -> float:
    """The middle of the candidates that tie."""
    return float(numpy.median(_CANDIDATES[scores == scores.max()])) if scores.any() else default


def _prf(right: int, found: int, gold: int) -> dict[str, Any]:
    return {
        "p": right / max(found, 1),
        "r": right / max(gold, 1),
        "f": 2 * right / max(found + gold, 1),
    }
