"""`spacy-cte workflow`: the steps that `project.yml` runs."""

from pathlib import Path
from typing import Annotated

import typer

from ...corpus.assets import fetch_assets
from . import knowledge, phrases, relations, tuples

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


for topic in (tuples, phrases, knowledge, relations):
    app.registered_commands += topic.app.registered_commands
