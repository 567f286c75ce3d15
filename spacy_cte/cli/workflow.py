"""`spacy-cte workflow`: the steps that `project.yml` runs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.assets import fetch_assets
from ..corpus.convert import convert_assets, find_leaks

app = typer.Typer(help="Steps of the training workflow in project.yml.", no_args_is_help=True)


@app.command()
def fetch(
    manifest: Path,
    archives: Annotated[
        str, typer.Option(help="A folder of <corpus>.tar.xz files, used instead of the network.")
    ] = "",
) -> None:
    """Fetch and verify the assets of a manifest."""
    typer.echo(f"{fetch_assets(manifest, Path(archives) if archives else None)} assets verified")


@app.command()
def convert(assets: Path, corpus: Path) -> None:
    """Convert the assets to DocBins, and report the tuples that each corpus loses."""
    report = json.dumps(convert_assets(assets, corpus), indent=2)
    (corpus / "report.json").write_text(report + "\n", encoding="utf-8")
    typer.echo(report)


@app.command()
def check_leaks(corpus: Path) -> None:
    """Fail if a dev or test sentence, or a near copy, is among the training sentences."""
    if leaks := find_leaks(corpus):
        raise ValueError(f"{len(leaks)} held-out sentences are in training, such as {leaks[0]}")
    typer.echo("No held-out sentence is in training")
