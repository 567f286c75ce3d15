"""How several commands show what they made."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..files import open_output

if TYPE_CHECKING:
    from ..knowledge.build import BuildReport


def report_scores(scores: dict[str, Any], output: Path | None = None, prefix: str = "") -> None:
    """Print scores as percentages, and write them to `output` as they are."""
    for name, value in scores.items():
        if isinstance(value, dict):
            report_scores(value, None, f"{prefix}{name}.")
        else:
            scale, digits = (1, 3) if name.endswith("threshold") else (100, 1)
            typer.echo(f"{prefix + name:<60}{value * scale:>6.{digits}f}")
    if output:
        _save(json.dumps(scores, indent=2) + "\n", output)


def report_text(text: str, output: Path) -> None:
    _save(text, output)
    typer.echo(text, nl=False)


def report_build(report: "BuildReport", path: Path) -> None:
    counts = ", ".join(f"{count:,} {name}" for name, count in report._asdict().items())
    typer.echo(f"{path}: {counts}")


def _save(text: str, output: Path) -> None:
    with open_output(output) as file:
        file.write(text)
