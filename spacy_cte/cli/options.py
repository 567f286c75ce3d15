"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from ..documents.exports.writers import Format

ModelOption = Annotated[str, typer.Option("--model", "-m", help="A pipeline's name or folder.")]
ThresholdOption = Annotated[
    float | None, typer.Option(min=0, max=1, help="Lowest confidence kept.")
]
SplitListsOption = Annotated[
    bool | None,
    typer.Option("--split-lists/--no-split-lists", help="One tuple for each member of a list."),
]
FormatOption = Annotated[
    Format | None,
    typer.Option(help="Default: by the suffix of -o; else a table on a terminal, or jsonl."),
]
GpuOption = Annotated[int, typer.Option(min=-1, help="The GPU to use, or -1 for the CPU.")]
ScoresOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help="Also write the scores as JSON."),
]
