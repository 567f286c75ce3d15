"""Which raw sentences to label next: those on which a pipeline is unsure."""

from collections.abc import Sequence

from spacy.language import Language

from ..claims import CONDITIONAL, SPATIAL, STATEMENT
from ..corpus.pool import RawSentence
from ..tuples import Tuple, get_tuples

THRESHOLD = 0.1  # low, so that the doubtful tuples show
_RARITY_BONUS = 0.3


def pick_uncertain(nlp: Language, pool: Sequence[RawSentence], size: int) -> list[RawSentence]:
    """The `size` sentences most worth labelling, in the pool's order."""
    worth = [_worth(get_tuples(doc)) for doc in nlp.pipe(sentence.text for sentence in pool)]
    best = sorted(range(len(pool)), key=worth.__getitem__, reverse=True)[:size]
    return [pool[index] for index in sorted(best)]


def _worth(tuples: list[Tuple]) -> float:
    """The doubt about the least certain tuple, and a bonus for each of the rare qualifiers."""
    doubt = max((4 * item.confidence * (1 - item.confidence) for item in tuples), default=1.0)
    kinds = {constraint.kind for item in tuples for constraint in item.constraints}
    rare = [SPATIAL in kinds, CONDITIONAL in kinds, any(item.mood != STATEMENT for item in tuples)]
    return doubt + _RARITY_BONUS * sum(rare)
