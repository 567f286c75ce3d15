"""The steps that train, study, score and ship the extractor."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...corpus.convert import convert_assets, find_leaks, sample_unlabelled
from ...corpus.docs import write_docs
from ...documents.extractor import load_pipeline, use_gpu
from ...evaluation.controls import compare_labellings, evaluate_openie4
from ...training import selection, teaching
from ...training.ablation import run_ablation
from ...training.distillation import label_with_teacher
from ...training.release import build_wheel, export_pipeline
from ...training.studies import Study
from ..options import GpuOption
from ..results import report_scores, report_text

app = typer.Typer()


@app.command()
def convert(assets: Path, corpus: Path) -> None:
    """Convert the assets to DocBins, and report the tuples that each corpus loses."""
    report_text(json.dumps(convert_assets(assets, corpus), indent=2) + "\n", corpus / "report.json")


@app.command()
def check_leaks(corpus: Path) -> None:
    """Fail if a dev or test sentence, or a near copy, is among the training sentences."""
    if leaks := find_leaks(corpus):
        raise ValueError(f"{len(leaks)} held-out sentences are in training, such as {leaks[0]}")
    typer.echo("No held-out sentence is in training")


@app.command()
def select(assets: Path, corpus: Path, model: str, size: int = 3000, pool: int = 9000) -> None:
    """Print, as JSON Lines, the unlabelled sentences on which a pipeline is least sure."""
    nlp = load_pipeline(model, {"cte_argument.threshold": selection.THRESHOLD})
    for sentence in selection.pick_uncertain(nlp, sample_unlabelled(assets, corpus, pool), size):
        typer.echo(json.dumps(asdict(sentence)))


@app.command()
def distil(assets: Path, corpus: Path, teacher: str, size: int = 50_000) -> None:
    """Label raw sentences with a teacher's tuples and parses."""
    texts = [sentence.text for sentence in sample_unlabelled(assets, corpus, size)]
    docs = label_with_teacher(load_pipeline(teacher, {}), texts)
    write_docs(docs, corpus / "train/distilled.spacy")


@app.command()
def export(
    trained: Path,
    output: Path,
    lexicon: Path | None = None,
    dev: Annotated[
        list[Path] | None, typer.Option(help="Calibrate and choose the threshold on these sets.")
    ] = None,
) -> None:
    """Write a trained pipeline as int8 ONNX."""
    export_pipeline(trained, output, lexicon, dev or ())


@app.command()
def teach(
    source: str, config: Path, labels: Path, output: Path, steps: int = 400, gpu_id: GpuOption = -1
) -> None:
    """Fine-tune a pipeline on a user's labels, adding any new kind of constraint."""
    use_gpu(gpu_id)
    teaching.teach(source, config, labels, output, steps, gpu_id)


@app.command()
def study(
    name: Literal["labels", "sizes"],
    config: Path,
    output: Path,
    steps: int = 600,
    gpu_id: GpuOption = -1,
) -> None:
    """Plot the learning curve, or F1 against the encoder's speed; finished runs are kept."""
    use_gpu(gpu_id)
    runs = Study(config, output, steps, gpu_id)
    table = runs.learning_curve() if name == "labels" else runs.sizes()
    report_text(table, output / f"{name}.md")


@app.command()
def package(
    pipeline: Path,
    output: Path,
    kb: Annotated[str, typer.Option(help="A knowledge base to put into the wheel.")] = "",
) -> None:
    """Put an exported pipeline into en_cte/, and build the wheel."""
    build_wheel(pipeline, Path.cwd(), output, Path(kb) if kb else None)


@app.command()
def score_openie4(assets: Path, output: Path) -> None:
    """Check the scorer: OpenIE4's output on CaRB test is published as F1 48.8, AUC 27.2."""
    report_scores(evaluate_openie4(assets), output)


@app.command()
def score_agreement(assets: Path) -> None:
    """Score the second labelling of some training sentences against the first."""
    report_scores(compare_labellings(assets))


@app.command()
def ablate(
    config: Path,
    output: Path,
    seed: Annotated[list[int], typer.Option(help="Repeat for each seed.")],
    gpu_id: GpuOption = -1,
) -> None:
    """Train every row of the feature ablation, resuming, and write its table."""
    use_gpu(gpu_id)
    report_text(run_ablation(config, output, seed, gpu_id), output / "table.md")
