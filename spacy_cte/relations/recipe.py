"""The settings of one stage of training."""

from dataclasses import dataclass
from typing import Any, Literal

Architecture = Literal["pairs", "markers"]
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Recipe:
    epochs: int = 10
    batch_size: int = 4  # sentences; pairs in the marker architecture
    learn_rate: float = 3e-4  # of the encoder
    head_learn_rate: float = 1.5e-3
    frozen_layers: int = 4
    # A label's positive instances weigh (all relations / its relations) to this power.
    class_weights: float = 0.5
    type_dropout: float = 0.15  # the share of sentences whose entity types are hidden
    thresholds: Literal["none", "common", "by label"] = "by label"

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch_size) < 1:
            raise ValueError("A recipe needs at least one epoch, and a batch size of at least 1.")


PRETRAINING = Recipe(
    epochs=1, batch_size=8, frozen_layers=2, class_weights=0.0, type_dropout=0.0, thresholds="none"
)
# The marker architecture trains every layer, a pair an instance, at the paper's rates.
MARKER_RATES: dict[str, Any] = {"batch_size": 24, "learn_rate": 2e-5, "head_learn_rate": 2e-5}
