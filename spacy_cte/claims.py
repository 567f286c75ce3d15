"""Tuples as plain strings: what corpora hold and what the scorers compare."""

from dataclasses import dataclass

STATEMENT = "statement"
HYPOTHETICAL = "hypothetical"
MOODS = (STATEMENT, "question", "command", HYPOTHETICAL)
MODALITIES = (
    "obligation",
    "prohibition",
    "permission",
    "exemption",
    "recommendation",
    "ability",
    "possibility",
    "prediction",
)
NEGATING_MODALITIES = ("prohibition", "exemption")
TEMPORAL, SPATIAL, CONDITIONAL = "temporal", "spatial", "conditional"
GAP = " .. "


@dataclass(frozen=True)
class Claim:
    """One tuple without offsets. An absent field is an empty string."""

    subject: str
    relation: str
    object: str = ""
    arguments: tuple[str, ...] = ()
    constraints: tuple[tuple[str, str], ...] = ()  # (kind, text)
    attribution: str = ""
    negated: bool = False
    modality: str | None = None
    mood: str = STATEMENT
    confidence: float = 1.0


@dataclass(frozen=True)
class LabelledSentence:
    text: str
    claims: tuple[Claim, ...]
