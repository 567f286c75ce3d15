"""The scorers that `spacy train` and `spacy evaluate` call."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotation import get_annotation
from ..claims import Claim
from ..tuples import DEFAULT_EXTENSION, get_tuples
from .qualifiers import FLAGS, score_constraints, score_flag
from .reliability import calibration_error, false_plain_share
from .tuple_match import score_tuples

Scorer = Callable[..., dict[str, Any]]
_MATCH_KEYS = {
    "tuples_p": "precision",
    "tuples_r": "recall",
    "tuples_f": "f1",
    "tuples_best_f": "best_f1",
    "tuples_best_threshold": "best_threshold",
    "tuples_auc": "auc",
}


def claims_of(doc: Doc, extension: str = DEFAULT_EXTENSION) -> list[Claim]:
    return [item.to_claim() for item in get_tuples(doc, extension)]


def score_examples(
    examples: Iterable[Example], *, extension: str = DEFAULT_EXTENSION, **kwargs: Any
) -> dict[str, Any]:
    return score_claims((e.reference, claims_of(e.predicted, extension)) for e in examples)


def score_claims(predictions: Iterable[tuple[Doc, list[Claim]]]) -> dict[str, Any]:
    """Score the claims predicted for each reference Doc. None where no Doc has the labels."""
    scored = []
    for reference, predicted in predictions:
        annotation = get_annotation(reference)
        if annotation and "predicates" not in annotation.silent:
            gold = annotation.claims or claims_of(reference)
            scored.append((annotation.silent, (gold, predicted)))
    comparisons = [comparison for _, comparison in scored]
    matched = score_tuples(comparisons)
    scores = {key: getattr(matched, name) if scored else None for key, name in _MATCH_KEYS.items()}
    by_kind = score_constraints(
        comparison for silent, comparison in scored if "kinds" not in silent
    )
    scores["constraints_f"] = sum(by_kind.values(), PRFScore()).fscore if by_kind else None
    scores["constraints_per_type"] = {kind: s.to_dict() for kind, s in by_kind.items()} or None
    for flag in FLAGS:
        known = [comparison for silent, comparison in scored if flag not in silent]
        score = score_flag(known, flag)
        scores[f"{flag}_f"] = score.fscore if len(score) else None
    complete = [comparison for silent, comparison in scored if not silent]
    scores["false_plain_share"] = false_plain_share(complete)
    scores["calibration_error"] = calibration_error(complete)
    return scores


@registry.scorers("spacy_cte.tuple_scorer.v1")
def make_tuple_scorer() -> Scorer:
    return score_examples
