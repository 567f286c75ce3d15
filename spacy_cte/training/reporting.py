"""The tables and figures of the studies."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from ..files import replace_when_done


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def mean_and_spread(values: Sequence[float], digits: int, sign: str = "") -> str:
    """The spread is the standard deviation, where there are several values."""
    spread = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{fmean(values):{sign}.{digits}f}{spread}"


def save_figure(figure: Any, path: Path, dpi: int) -> None:
    with replace_when_done(path) as draft:
        # Without a format, Matplotlib would add a suffix of its own to a name that has none.
        figure.savefig(draft, dpi=dpi, format=path.suffix[1:] or "png")
