"""What the labels of a reference Doc cover, beside the tuples themselves."""

from dataclasses import asdict, dataclass
from typing import Literal

from spacy.tokens import Doc

from .claims import Claim
from .tuples import DEFAULT_EXTENSION, get_tuples
from .versions import refuse_newer

# "predicates": unlabelled words may be predicates. "kinds": an object or argument may hide a
# constraint. "lists": tuples that share a predicate follow no rule and are merged.
Aspect = Literal["predicates", "kinds", "lists", "negated", "modality", "attribution", "mood"]

N_CONVENTIONS = 8
OWN_CONVENTION = 0
_KEY = "cte_annotation"
_VERSION = 1


@dataclass(frozen=True)
class Annotation:
    # Corpora disagree on what a tuple is. Training tells the model which convention a
    # sentence follows; predictions follow our own.
    convention: int = OWN_CONVENTION
    silent: tuple[Aspect, ...] = ()
    # The tuples as the corpus words them, for scoring: some have no place in the text.
    claims: tuple[Claim, ...] | None = None


def set_annotation(doc: Doc, annotation: Annotation) -> None:
    doc.user_data[_KEY] = {"version": _VERSION, **asdict(annotation)}


def get_annotation(doc: Doc, extension: str = DEFAULT_EXTENSION) -> Annotation | None:
    """None if nobody has labelled the Doc with tuples."""
    data = doc.user_data.get(_KEY)
    if data is None:
        return Annotation() if get_tuples(doc, extension) else None
    refuse_newer("The Doc's annotation", data["version"], _VERSION)
    claims = data["claims"] and tuple(Claim(**claim) for claim in data["claims"])
    return Annotation(data["convention"], tuple(data["silent"]), claims)
