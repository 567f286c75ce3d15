"""The `spacy-cte` command. Its functions parse, then call the package's plain functions."""

import gc
from functools import cache
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from ..interrupts import exit_on_interrupt, raise_on_interrupt
from .endings import end, plain_endings, replace_closed_streams

# Each is a module here, with a function of its own name or with a Typer `app` of several.
COMMANDS = """extract export view evaluate convert phrases silver paths attention
    kb relations workflow""".split()


@cache
def _load(name: str) -> Any:
    module, parent = import_module(f".{name}", __package__), typer.Typer()
    if hasattr(module, "app"):
        parent.add_typer(module.app, name=name)
    else:
        parent.command()(getattr(module, name))
    return typer.main.get_group(parent).commands[name]


class _Commands(TyperGroup):
    """Imports only the command that is run."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = dict.fromkeys(COMMANDS)  # type: ignore[assignment]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: Any) -> Any:
        with plain_endings():  # here, since Typer would end without a word
            raise_on_interrupt()
            return super().invoke(ctx)


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


@app.callback()
def _describe() -> None:
    """Extract facts with their time, place and conditions from English text."""


def main() -> None:
    """Run the command, and report a fault of the input as one line."""
    replace_closed_streams()
    try:
        app(prog_name="spacy-cte")
    except (ValueError, OSError, ImportError) as error:
        end(str(error), 1, error)
    finally:
        exit_on_interrupt()
        gc.freeze()  # spares the collections that Python would make as it exits
