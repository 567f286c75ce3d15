"""`spacy-cte relations`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import spacy
import typer

from ..documents.extractor import use_gpu
from ..files import protect_inputs
from ..relations.recipe import ENCODER, MARKER_RATES, PRETRAINING, Recipe
from ..relations.schema import Schema
from ..relations.sentences import hold_out
from ..training.relations.examples import score_pipeline
from ..training.relations.files import read_sentences
from ..training.relations.pipelines import (
    build_pipeline,
    start_learner,
)
from .evaluate import report_scores
from .options import GpuOption, ModelOption

app = typer.Typer(help="Train and score typed relations between entities.", no_args_is_help=True)

Labelled = Annotated[
    Path, typer.Argument(exists=True, help="A JSON Lines file, or a brat file or folder.")
]
ScoresOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help="Also write the scores as JSON."),
]
_DEV_SHARE = 0.2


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
    epochs: Annotated[int, typer.Option(min=1)] = Recipe().epochs,
    seed: int = 0,
    gpu_id: GpuOption = -1,
) -> None:
    """Pre-train, replace the output layer, fine-tune, and write a pipeline."""
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise ValueError(f"{output} already exists. Give -o a new or empty folder.")
    sentences = read_sentences(labelled)
    sentences, held = (sentences, read_sentences(dev)) if dev else hold_out(sentences, _DEV_SHARE)
    Schema.of(sentences)  # refuses data without relations before any time is spent
    corpora = [read_sentences(path) for path in silver or ()]
    output.mkdir(parents=True, exist_ok=True)
    use_gpu(gpu_id)
    learner = start_learner(encoder, architecture.value, start, seed)
    recipe, pretraining = Recipe(epochs=epochs), PRETRAINING
    if learner.network.architecture == "markers":
        if entities:
            raise ValueError("The marker architecture cannot find entities. Leave out --entities.")
        recipe, pretraining = (replace(r, **MARKER_RATES) for r in (recipe, pretraining))
    if corpora:
        learner = learner.pretrain(corpora, pretraining, seed=seed)
    learner = learner.train([sentences], recipe, seed=seed, dev=held, learn_entities=entities)
    nlp = build_pipeline(learner)
    nlp.to_disk(output)
    typer.echo(f"Wrote {output}, with the labels {', '.join(learner.schema.labels)}")
    if any(sentence.links for sentence in held):
        typer.echo(f"On the {len(held)} sentences that chose the thresholds, with their entities:")
        report_scores(score_pipeline(nlp, held, raw=False), None)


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
