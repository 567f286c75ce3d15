"""The steps that build and score knowledge bases."""

from pathlib import Path
from typing import Annotated

import typer

from ...evaluation.linking import evaluate_linking
from ...knowledge.build import build_kb
from ...knowledge.extracts import OTHER_GRAPHS, read_other_graph, read_wikidata_extracts
from ...pipeline.linker import THRESHOLD
from ..options import ScoresOption
from ..results import report_build, report_scores

app = typer.Typer()


@app.command()
def build_wikidata_kb(assets: Path, output: Path) -> None:
    """Build a base from the Wikidata extracts."""
    entities = read_wikidata_extracts(assets / "kb-wikidata")
    report_build(build_kb(entities, output), output)


@app.command()
def build_other_kbs(assets: Path, folder: Path) -> None:
    """Build dbpedia.kb and yago.kb from their extracts."""
    for name in OTHER_GRAPHS:
        output = folder / f"{name}.kb"
        report_build(build_kb(read_other_graph(assets / "kb-other", name), output), output)


@app.command()
def score_linking(
    assets: Path,
    kb: Path,
    output: ScoresOption = None,
    threshold: Annotated[float, typer.Option(help="Lowest probability linked.")] = THRESHOLD,
) -> None:
    """Score the linker and the most-connected baseline on the ELEVANT sets."""
    report_scores(evaluate_linking(assets / "kb-linking/elevant", kb, threshold), output)
