"""`spacy-cte evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from ..documents.extractor import load_pipeline, use_gpu
from ..evaluation.tuples import evaluate_pipeline, read_references
from ..files import protect_inputs
from .options import GpuOption, ModelOption, ScoresOption, SplitListsOption, ThresholdOption
from .results import report_scores


def evaluate(
    gold: Annotated[
        Path,
        typer.Argument(exists=True, dir_okay=False, help="A DocBin (.spacy) or the line format."),
    ],
    model: ModelOption = "en_cte",
    threshold: ThresholdOption = None,
    split_lists: SplitListsOption = None,
    paragraphs: Annotated[
        int, typer.Option(min=1, help="Join this many gold sentences into each text.")
    ] = 1,
    output: ScoresOption = None,
    gpu_id: GpuOption = -1,
) -> None:
    """Score a pipeline against labelled sentences."""
    protect_inputs(output, [gold])
    settings = {"cte_argument.threshold": threshold, "cte_argument.split_lists": split_lists}
    use_gpu(gpu_id)
    nlp = load_pipeline(model, settings)
    scores = evaluate_pipeline(nlp, read_references(nlp, gold), paragraph_size=paragraphs)
    if not scores:
        raise ValueError(f"{gold} holds no tuples and no parses to score against.")
    report_scores(scores, output)
