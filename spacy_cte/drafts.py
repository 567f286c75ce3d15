"""Tuples as token positions: the form that training, decoding and rules work on."""

from dataclasses import dataclass, field
from typing import NamedTuple

from spacy.tokens import Doc

from .claims import STATEMENT

SUBJECT, RELATION, OBJECT = "subject", "relation", "object"
ATTRIBUTION, ARGUMENT = "attribution", "argument"
# Any other label is the kind of a constraint.
FIELD_LABELS = (SUBJECT, RELATION, ATTRIBUTION, OBJECT, ARGUMENT)


@dataclass
class Part:
    """One field of a tuple."""

    label: str
    tokens: list[int]  # indices into the Doc, ascending, without whitespace tokens

    def pieces(self, doc: Doc, origin: int = 0) -> list[list[int]]:
        """The character offsets of each unbroken run, counted from `origin`."""
        runs: list[list[int]] = []
        for index in self.tokens:
            if runs and (index == runs[-1][1] + 1 or doc[runs[-1][1] + 1 : index].text.isspace()):
                runs[-1][1] = index
            else:
                runs.append([index, index])
        return [[doc[a].idx - origin, doc[b].idx + len(doc[b]) - origin] for a, b in runs]


class Evidence(NamedTuple):
    """The probabilities behind a predicted tuple."""

    predicate: float = 1.0  # from stage one
    fields: float = 1.0  # the mean over the fields' words
    weakest: float = 1.0  # the same in the least certain field


@dataclass
class Draft:
    anchor: int  # the token that stands for the predicate
    parts: list[Part] = field(default_factory=list)
    implied: str | None = None  # a word of the relation that the text leaves out
    negated: bool = False
    modality: str | None = None
    mood: str = STATEMENT
    confidence: float = 1.0
    evidence: Evidence = field(default=Evidence(), compare=False)

    def tokens(self, label: str) -> list[int]:
        return [token for part in self.parts if part.label == label for token in part.tokens]

    def all_tokens(self) -> frozenset[int]:
        return frozenset().union(*[part.tokens for part in self.parts])
