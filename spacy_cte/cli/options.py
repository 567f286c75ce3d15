"""Options that several commands share."""

from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language

ModelOption = Annotated[str, typer.Option("--model", "-m", help="A pipeline's name or folder.")]
ThresholdOption = Annotated[
    float | None, typer.Option(min=0, max=1, help="Lowest confidence kept.")
]
SplitListsOption = Annotated[
    bool | None,
    typer.Option("--split-lists/--no-split-lists", help="One tuple for each member of a list."),
]


def load_pipeline(model: str, overrides: dict[str, Any]) -> Language:
    """`overrides` are settings under `components`; those that are None keep their defaults."""
    config = {f"components.{name}": value for name, value in overrides.items() if value is not None}
    return spacy.load(model, config=config)
