"""`spacy-cte view`."""

import sys
import webbrowser
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

import typer

from ..documents.exports.writers import Format
from .export import RecordFiles, write_saved


def view(
    records: RecordFiles = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="Write the page here; open nothing."),
    ] = None,
) -> None:
    """Browse saved records in one self-contained page."""
    # The browser reads the page after this command has ended, so it is not removed.
    page = output or Path(mkdtemp(prefix="spacy-cte-"), "facts.html")
    is_clean = write_saved(records, Format.HTML, page)
    if not output:
        typer.echo(page)
        if sys.stdout.isatty():
            webbrowser.open(page.as_uri())
    if not is_clean:
        raise typer.Exit(1)
