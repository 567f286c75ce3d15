"""The `spacy-cte` command. Its functions parse, then call the package's plain functions."""

import sys

import typer

from . import kb, relations, workflow
from .attention import attention
from .convert import convert
from .evaluate import evaluate
from .export import export
from .extract import extract
from .kb_fetch import fetch
from .paths import paths
from .phrases import phrases
from .silver import silver
from .view import view

app = typer.Typer(
    help="Extract facts with their time, place and conditions from English text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(extract)
app.command()(export)
app.command()(view)
app.command()(evaluate)
app.command()(convert)
app.command()(phrases)
app.command()(silver)
app.command()(paths)
app.command()(attention)
kb.app.command()(fetch)
app.add_typer(kb.app, name="kb")
app.add_typer(relations.app, name="relations")
for step in relations.WORKFLOW_STEPS:
    workflow.app.command()(step)
app.add_typer(workflow.app, name="workflow")


def main() -> None:
    """Run the command, and report a fault of the input as one line."""
    try:
        app(prog_name="spacy-cte")
    except (ValueError, OSError, ImportError) as error:
        sys.exit(f"spacy-cte: {error}")
