"""The parts of the study. Each runs what is missing, and writes a table or a plot."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy

from ...corpus.splits import Split
from ..reporting import markdown_table, mean_and_spread, save_figure
from .corpora import DOMAINS
from .runs import Study


def report_grid(study: Study) -> str:
    """The paper's Table 1, on the test sets."""
    settings = study.config["grid"]
    grids = _run_rows(study, settings, "test")
    tables = [_summary(grids)]
    for name, grid in grids.items():
        cells = numpy.column_stack([grid.mean(0), grid.mean((0, 2))])
        rows = [[d, *_fixed(row)] for d, row in zip(settings["domains"], cells, strict=True)]
        tables.append(markdown_table([f"{name}: trained on", *DOMAINS, "mean"], rows))
    return "\n".join(tables)


def report_trials(study: Study) -> str:
    """Recipes that go beyond the paper, on the dev sets."""
    return _summary(_run_rows(study, study.config["trials"], "dev"))


def report_sweep(study: Study, plot: Path) -> str:
    """The paper's Figures 5, 6 and 8: dev scores against the number of silver arcs."""
    from matplotlib.figure import Figure

    settings = study.config["sweep"]
    seeds, domains, sizes = settings["seeds"], settings["domains"], settings["sizes"]
    by_domain, on_arcs = [], []
    for size in [0, *sizes]:
        row = {"corpora": {"arcs": size}} if size else {}
        by_domain.append(numpy.mean(study.grid(row, seeds, domains, "dev"), axis=(0, 2)))
        on_arcs.append(study.pretraining_score(row, seeds[0]) if size else numpy.nan)
    scores = numpy.column_stack([numpy.mean(by_domain, axis=1), by_domain, on_arcs])
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    panels = {"Mean of the models": slice(1), "Each model": slice(1, -1), "Arcs": slice(-1, None)}
    names = ["mean", *domains, "held-out arcs"]
    for axis, (title, columns) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        for name, column in zip(names[columns], scores.T[columns], strict=True):
            axis.plot([0, *sizes], column, marker="o", label=name)
        axis.set(title=title, xlabel="silver arcs", ylabel="dev macro-F1")
        axis.legend()
    save_figure(figure, plot, dpi=80)
    rows = [[f"{size:,}", *_fixed(row)] for size, row in zip([0, *sizes], scores, strict=True)]
    return markdown_table(["Arcs", *names], rows)


def _run_rows(study: Study, settings: Any, split: Split) -> dict[str, numpy.ndarray]:
    rows, seeds, domains = study.config["rows"], settings["seeds"], settings["domains"]
    if unknown := set(settings["rows"]) - set(rows):
        raise ValueError(f"The config has no section rows.{min(unknown)}.")
    return {n: numpy.array(study.grid(rows[n], seeds, domains, split)) for n in settings["rows"]}


def _summary(grids: dict[str, numpy.ndarray]) -> str:
    """Spreads are standard deviations over the seeds; gains are paired by seed."""
    means = {name: grid.mean((1, 2)) for name, grid in grids.items()}
    first = next(iter(means))
    rows = [
        [name, mean_and_spread(own, 2), mean_and_spread(own - means[first], 2, "+")]
        for name, own in means.items()
    ]
    return markdown_table(["Row", "Mean macro-F1", f"Gain over {first}"], rows)


def _fixed(values: Iterable[float]) -> list[str]:
    return ["" if numpy.isnan(value) else f"{value:.1f}" for value in values]
