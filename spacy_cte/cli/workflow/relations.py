"""The steps that study and ship the relation model."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer

from ...documents.extractor import use_gpu
from ...training.relation_study.release import score_shipped, train_shipped
from ...training.relation_study.reports import report_grid, report_sweep, report_trials
from ...training.relation_study.runs import Study
from ...training.relations.pipelines import add_relations
from ..options import GpuOption, ModelOption, ScoresOption
from ..results import report_scores, report_text

app = typer.Typer()


class Part(StrEnum):
    GRID = "grid"
    SWEEP = "sweep"
    TRIALS = "trials"
    SHIPPED = "shipped"


@app.command()
def relation_study(
    part: Part,
    config: Path,
    output: Path,
    override: Annotated[
        list[str] | None, typer.Option("--set", help="Such as model.max_steps=5. Repeatable.")
    ] = None,
    gpu_id: GpuOption = -1,
) -> None:
    """Run one part of the relation study, resuming, and write its table, plot or pipeline."""
    from spacy.cli._util import parse_config_overrides

    use_gpu(gpu_id)
    overrides: Any = parse_config_overrides([f"--{item}" for item in override or ()])
    study = Study(config, output, overrides)
    if part == Part.SHIPPED:
        nlp, scores = train_shipped(study)
        output.mkdir(parents=True, exist_ok=True)
        nlp.to_disk(output / "pipeline")
        report_scores(scores, output / "selection.json")
        return
    if part == Part.SWEEP:
        table = report_sweep(study, output / "sweep.png")
    else:
        table = report_grid(study) if part == Part.GRID else report_trials(study)
    report_text(table, output / f"{part}.md")


@app.command()
def ship_relations(relations: Path, pipeline: Path) -> None:
    """Add a relation pipeline's ner and syntax_re, disabled, to an exported pipeline's folder."""
    add_relations(pipeline, relations)


@app.command()
def score_relations(
    assets: Path, model: ModelOption = "en_cte", output: ScoresOption = None
) -> None:
    """Score ner and syntax_re on CrossRE's test sets."""
    report_scores(score_shipped(spacy.load(model), assets), output)
