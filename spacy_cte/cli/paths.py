"""`spacy-cte paths`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import spacy
import typer

from ..files import protect_inputs
from ..models.pytorch import require_train_extra
from ..training.relations.files import read_sentences
from ..training.relations.path_counts import count_paths, plot_paths
from .options import ModelOption


def paths(
    labelled: Annotated[
        list[Path], typer.Argument(exists=True, help="JSON Lines files, or brat files or folders.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .png, .svg or .pdf file. Needs the train extra."),
    ] = None,
    model: ModelOption = "en_cte",
) -> None:
    """Count the labels and lengths of the dependency paths between related entities."""
    protect_inputs(output, labelled)
    if output:
        require_train_extra()
    is_distinct = len({path.stem for path in labelled}) == len(labelled)
    corpora = {path.stem if is_distinct else str(path): read_sentences(path) for path in labelled}
    tables = count_paths(spacy.load(model), corpora)
    labels, lengths = (
        sum(tables[f"{n} by file"].values(), Counter()) for n in ("labels", "lengths")
    )
    typer.echo("labels: " + ", ".join(f"{name} {n}" for name, n in labels.most_common()))
    typer.echo("lengths: " + ", ".join(f"{length}: {n}" for length, n in sorted(lengths.items())))
    if output:
        plot_paths(tables, output)
