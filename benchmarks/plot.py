"""The figure of CaRB F1 against speed."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from spacy_cte.training.reporting import save_figure

BEST_PUBLISHED_F1 = 56.3


def plot_f1_against_speed(
    points: dict[str, tuple[float, float]], peers: set[str], bert_rate: float, path: Path
) -> None:
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        axes.plot(*point, "s" if name in peers else "o", color="C1" if name in peers else "C0")
        axes.annotate(name, point, (-6, -3), textcoords="offset points", ha="right", fontsize=8)
    line = {"color": "grey", "linewidth": 1}
    axes.axhline(BEST_PUBLISHED_F1, linestyle="--", label="Best published F1", **line)
    axes.axvline(bert_rate, linestyle=":", label="One BERT-base pass", **line)
    axes.set(xscale="log", xlabel="Sentences a second on one core", ylabel="CaRB test F1")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.margins(0.3, 0.1)
    axes.legend(loc="lower center")
    save_figure(figure, path, dpi=100)
