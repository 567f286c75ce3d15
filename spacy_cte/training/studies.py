"""Two studies of the second stage, on dev: how many labels it needs, and how large an encoder."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.util import load_config
from thinc.api import Config

from ..evaluation.tuples import read_references
from ..models.pytorch import import_torch_module
from .reporting import markdown_table, save_figure
from .runs import Scores, processor_times, run_once

SHARES = (0.0, 0.33, 1.0)  # of the second round of labels
SIZES = ((2, 1.0), (3, 1.0), (4, 1.0), (6, 0.5), (6, 1.0))  # layers, feed-forward share
_FULL_SIZE = SIZES[-1]
_MEASURES = {"tuple F1": "tuples_best_f", "constraint F1": "constraints_f"}
_TIMED_SENTENCES = 150


class Study:
    def __init__(self, config: Path, output: Path, steps: int, gpu_id: int) -> None:
        # Without the teacher's labels, which would carry all labels into every row.
        short = {"max_steps": steps, "eval_frequency": steps + 1}
        overrides = {f"training.{name}": value for name, value in short.items()}
        self.base = load_config(config, overrides | {"corpora.train.shares.distilled": 0})
        self.base["corpora"]["dev"]["shares"] = {"ewt": 0.01}
        self.base["training"]["before_update"] = None  # so few labels need their dropout
        self.corpus = Path(self.base["paths"]["corpus"])
        self.output, self.gpu_id = output, gpu_id

    def learning_curve(self) -> str:
        report = json.loads((self.corpus / "report.json").read_text(encoding="utf-8"))
        first = report["labelled"]["sentences"] + report["tuning"]["sentences"]
        counts = [first + round(share * report["uncertain"]["sentences"]) for share in SHARES]
        rows = {f"{n:,}": self._run(s, *_FULL_SIZE) for n, s in zip(counts, SHARES, strict=True)}
        self._plot(rows, counts, "Model-labelled sentences", "learning_curve.png", is_curve=True)
        return _table("Sentences", rows, {})

    def sizes(self) -> str:
        names = {f"{n} layers" + ", pruned" * (units < 1): (n, units) for n, units in SIZES}
        rows = {name: self._run(1.0, *size) for name, size in names.items()}
        fast = {name: spacy.load(self._folder(1.0, *size) / "fast") for name, size in names.items()}
        references = read_references(spacy.blank("en"), self.corpus / "dev/labelled.spacy")
        times = processor_times(fast, [doc.text for doc in references[:_TIMED_SENTENCES]])
        speeds = {name: [*times.values()][-1] / seconds for name, seconds in times.items()}
        label = "Speed of the whole int8 pipeline, against 6 layers"
        self._plot(rows, [*speeds.values()], label, "sizes.png", is_curve=False)
        return _table("Encoder", rows, speeds)

    def _folder(self, share: float, n_layers: int, units: float) -> Path:
        return self.output / f"labels{share:g}_layers{n_layers}_units{units:g}"

    def _run(self, share: float, n_layers: int, units: float) -> Scores:
        sets = {name: self.corpus / f"dev/{name}.spacy" for name in ("labelled", "cteb")}
        result = self._folder(share, n_layers, units) / "scores.json"
        with TemporaryDirectory() as source:
            make_config = partial(self._config, share, n_layers, units, source)
            return run_once(make_config, sets, result, self.gpu_id)

    def _config(self, share: float, n_layers: int, units: float, source: str) -> Config:
        config = self.base.copy()
        nlp: Any = spacy.load(config["paths"]["source"])
        transformer = nlp.get_pipe("transformer").model.transformer
        import_torch_module("pruning").prune(transformer, n_layers, units)
        nlp.to_disk(source)
        config["paths"]["source"] = source
        config["corpora"]["train"]["shares"]["uncertain"] *= share
        return config

    def _plot(
        self, rows: dict[str, Scores], places: list[Any], label: str, file: str, is_curve: bool
    ) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 3.4), layout="constrained")
        for axes, (measure, key) in zip(figure.subplots(1, 2), _MEASURES.items(), strict=True):
            values = [100 * scores["labelled"].get(key, 0) for scores in rows.values()]
            axes.plot(places, values, "o-" if is_curve else "o")
            for name, *point in () if is_curve else zip(rows, places, values, strict=True):
                axes.annotate(name, point, (4, 4), textcoords="offset points", fontsize=8)
            axes.set(xlabel=label, ylabel=f"Dev {measure}")
            axes.margins(0.15)
        save_figure(figure, self.output / file, dpi=90)


def _table(heading: str, rows: dict[str, Scores], speeds: dict[str, float]) -> str:
    lines = []
    for name, scores in rows.items():
        values = [scores["labelled"].get(key, 0) for key in _MEASURES.values()]
        cells = [f"{100 * value:.1f}" for value in [*values, scores["cteb"]["tuples_best_f"]]]
        lines.append([name, *cells, *([f"{speeds[name]:.2f}×"] if speeds else [])])
    return markdown_table([heading, *_MEASURES, "CTEB F1", *(["Speed"] if speeds else [])], lines)
