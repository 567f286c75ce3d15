"""`spacy-cte relations`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import spacy
import typer

from ..documents.extractor import use_gpu
from ..files import protect_inputs
from ..relations.recipe import ENCODER, Recipe
from ..training.relations.examples import score_pipeline
from ..training.relations.files import read_sentences
from ..training.relations.own_schema import fit, read_training_sets
from ..training.relations.pipelines import build_pipeline, start_learner
from .options import GpuOption, ModelOption, ScoresOption
from .results import report_scores

app = typer.Typer(help="Train and score typed relations between entities.", no_args_is_help=True)

Labelled = Annotated[
    Path, typer.Argument(exists=True, help="A JSON Lines file, or a brat file or folder.")
]


class Network(StrEnum):
    PAIRS = "pairs"
    MARKERS = "markers"


@app.command()
def train(
    labelled: Labelled,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the pipeline.")],
    dev: Annotated[
        Path | None,
        typer.Option(
            exists=True, help="Chooses the thresholds. Default: a fifth of the sentences."
        ),
    ] = None,
    silver: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Pre-train on this file. Repeatable.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(help="Start from this pipeline's syntax_re, such as en_cte's.")
    ] = None,
    encoder: Annotated[str, typer.Option(help="Otherwise, a BERT's hub name or folder.")] = ENCODER,
    architecture: Annotated[Network, typer.Option(help="Without --start.")] = Network.PAIRS,
    entities: Annotated[bool, typer.Option(help="Also learn to find the entities.")] = False,
    epochs: Annotated[int, typer.Option(min=1, help="Of fine-tuning.")] = Recipe().epochs,
    seed: int = 0,
    gpu_id: GpuOption = -1,
) -> None:
    """Pre-train, replace the output layer, fine-tune, and write a pipeline."""
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise ValueError(f"{output} already exists. Give -o a new or empty folder.")
    sentences, held = read_training_sets(labelled, dev)
    corpora = [read_sentences(path) for path in silver or ()]
    output.mkdir(parents=True, exist_ok=True)
    use_gpu(gpu_id)
    learner = start_learner(encoder, architecture.value, start, seed)
    learner = fit(learner, sentences, held, corpora, epochs=epochs, entities=entities, seed=seed)
    nlp = build_pipeline(learner)
    nlp.to_disk(output)
    typer.echo(f"Wrote {output}, with the labels {', '.join(learner.schema.labels)}")
    if any(sentence.links for sentence in held):
        typer.echo(f"On the {len(held)} sentences that chose the thresholds, with their entities:")
        report_scores(score_pipeline(nlp, held, raw=False))


@app.command()
def evaluate(
    labelled: Labelled,
    model: ModelOption = "en_cte",
    raw: Annotated[bool, typer.Option(help="From the text alone, without its entities.")] = False,
    output: ScoresOption = None,
) -> None:
    """Score a pipeline's relations against labelled sentences."""
    protect_inputs(output, [labelled])
    sentences = read_sentences(labelled)
    if not any(sentence.links for sentence in sentences):
        raise ValueError(f"{labelled} holds no relation to score against.")
    report_scores(score_pipeline(spacy.load(model), sentences, raw), output)
