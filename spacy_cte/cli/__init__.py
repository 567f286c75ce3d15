"""The `spacy-cte` command. Its functions parse, then call the package's plain functions."""

import sys

import typer

from . import kb, workflow
from .attention import attention
from .evaluate import evaluate
from .extract import extract
from .kb_fetch import fetch
from .phrases import phrases

app = typer.Typer(
    help="Extract facts with their time, place and conditions from English text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(extract)
app.command()(evaluate)
app.command()(phrases)
app.command()(attention)
kb.app.command()(fetch)
app.add_typer(kb.app, name="kb")
app.add_typer(workflow.app, name="workflow")


def main() -> None:
    """Run the command, and report a fault of the input as one line."""
    try:
        app(prog_name="spacy-cte")
    except (ValueError, OSError, ImportError) as error:
        sys.exit(f"spacy-cte: {error}")
