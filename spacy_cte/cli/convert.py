"""`spacy-cte convert`."""

from pathlib import Path
from typing import Annotated

import typer

from ..corpus.docs import write_docs
from ..corpus.user_labels import label_files, read_user_labels
from ..files import protect_inputs, replace_when_done
from ..tuples import get_tuples


def convert(
    inputs: Annotated[
        list[Path],
        typer.Argument(exists=True, help="Files in the line format, or brat files and folders."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="A .spacy file.")],
) -> None:
    """Convert tuple labels to a DocBin, for training and scoring."""
    protect_inputs(output, (file for path in inputs for file in label_files(path)))
    docs = [doc for path in inputs for doc in read_user_labels(path)]
    tuples = [item for doc in docs for item in get_tuples(doc)]
    if not tuples:
        raise ValueError(
            "The inputs hold no tuples. In the line format, a tuple's line is indented."
        )
    with replace_when_done(output) as draft:
        write_docs(docs, draft)
    kinds = sorted({str(constraint.kind) for item in tuples for constraint in item.constraints})
    typer.echo(f"{len(docs)} sentences, {len(tuples)} tuples; kinds: {', '.join(kinds) or 'none'}")
