"""`spacy-cte evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ..documents.extractor import load_pipeline, use_gpu
from ..evaluation.tuples import evaluate_pipeline, read_references
from ..files import protect_inputs, replace_when_done
from .options import GpuOption, ModelOption, SplitListsOption, ThresholdOption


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
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write the scores as JSON.")
    ] = None,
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


def report_scores(scores: dict[str, Any], output: Path | None, prefix: str = "") -> None:
    """Print scores as percentages, and write them to `output` as they are."""
    for name, value in scores.items():
        if isinstance(value, dict):
            report_scores(value, None, f"{prefix}{name}.")
        else:
            scale, digits = (1, 3) if name.endswith("threshold") else (100, 1)
            typer.echo(f"{prefix + name:<60}{value * scale:>6.{digits}f}")
    if output:
        with replace_when_done(output) as draft:
            draft.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")
