"""What stage two starts from: the predicates of stage one, and the words to read them with."""

from typing import NamedTuple

from spacy.tokens import Doc, SpanGroup

from .contexts import Context, awaited_verb, find_contexts
from .long_lists import fold

_SURE = 0.9


class Candidate(NamedTuple):
    anchor: int
    score: float
    marked: range  # the tokens that stage one marked


def read_candidates(doc: Doc, predicates: SpanGroup) -> tuple[list[Context], list[Candidate]]:
    """Both in text order. A user's own predicates need no scores."""
    scores = predicates.attrs.get("scores", [1.0] * len(predicates))
    if len(scores) != len(predicates):
        raise ValueError(
            f"There are {len(predicates)} predicates, but {len(scores)} in their attrs['scores']. "
            "Give one score for each, or none."
        )
    found = [
        Candidate(span.start if len(span) == 1 else span.root.i, score, range(span.start, span.end))
        for span, score in zip(predicates, scores, strict=True)
        if len(span)
    ]
    anchors = {candidate.anchor for candidate in found}
    contexts = [fold(doc, context, anchors) for context in find_contexts(doc)]
    sure = {candidate.anchor for candidate in found if candidate.score >= _SURE}
    # Stage one does not see that a lead-in calls for a verb.
    awaited = {verb for context in contexts if (verb := awaited_verb(doc, context))} - sure
    found = [candidate for candidate in found if candidate.anchor not in awaited]
    found += [Candidate(verb, _SURE, range(verb, verb + 1)) for verb in awaited]
    return contexts, sorted(found, key=lambda candidate: candidate.anchor)
