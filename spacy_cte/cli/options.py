"""Options that several commands share."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language

from ..documents.readers import STANDARD_INPUT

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
    nlp = spacy.load(model, config=config)
    if "cte_argument" not in nlp.pipe_names:
        raise ValueError(f"The pipeline {model} has no cte_argument, so it extracts no tuples.")
    return nlp


def protect_inputs(output: Path | None, sources: Iterable[str | Path]) -> None:
    """Refuse an output that is one of the inputs, also through a link or a redirection."""
    if not output or not output.is_file():
        return
    for source in sources:
        with suppress(OSError):  # what cannot be read is reported when its turn comes
            place = os.fstat(0) if str(source) == STANDARD_INPUT else Path(source).stat()
            if os.path.samestat(place, output.stat()):
                raise ValueError(f"{output} is also an input. Give -o another name.")
