"""`spacy-cte attention`."""

from pathlib import Path
from typing import Annotated

import typer

from ..documents.extractor import load_pipeline
from ..training.attention_figure import draw_attention
from .options import ModelOption


def attention(
    sentence: Annotated[str, typer.Argument(help="One English sentence.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png, .svg or .pdf file.")],
    model: ModelOption = "en_cte",
) -> None:
    """Draw dense and sparse attention for a sentence. Needs the train extra."""
    draw_attention(load_pipeline(model, {}), sentence, output)
