"""The paper's Table 3 on the small encoder: what each feature gains, and what it costs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.util import load_config
from thinc.api import Config

from ..evaluation.tuples import read_references
from .reporting import markdown_table, mean_and_spread
from .runs import processor_times, run_once

_INTERNAL = ("word", "sentence", "phrase", "fusion")
# Each row names the features that it switches off, or the setting that it changes.
ROWS: dict[str, dict[str, Any]] = {
    "full": {},
    "no features": {"off": (*_INTERNAL, "external", "predicate")},
    "without external": {"off": ("external",)},
    "without internal": {"off": _INTERNAL},
    "without fusion": {"off": ("fusion",)},
    "dense attention": {"attention": "dense"},
    "DBpedia": {"kb": "dbpedia.kb"},
    "YAGO": {"kb": "yago.kb"},
}
_SPLITS = ("dev", "test")
_KEYS = {"F1": "tuples_best_f", "AUC": "tuples_auc", "constraint F1": "constraints_f"}
_TIMED_SENTENCES = 200


def row_config(base: Config, off: Sequence[str] = (), attention: str = "", kb: str = "") -> Config:
    """A row's config, without the components and encoder outputs that it no longer reads."""
    config = base.copy()
    components = config["components"]
    network = components["cte_argument"]["model"]["network"]
    interaction = network["interaction"]
    for feature in off:
        del (network if feature == "predicate" else interaction)[feature]
    if attention:
        network["attention"] = attention
    if kb:
        config["paths"]["kb"] = str(Path(config["paths"]["kb"]).with_name(kb))
    for feature, name in (("phrase", "phrase_marker"), ("external", "wikidata_linker")):
        if feature in off:
            del components[name]
            config["nlp"]["pipeline"].remove(name)
            config["training"]["annotating_components"].remove(name)
            config["initialize"]["components"].pop(name, None)
    if set(off) >= {*_INTERNAL, "external"}:
        del network["interaction"]
        components["transformer"]["model"]["multi_grained"] = False
    return config


def run_ablation(config_path: Path, output: Path, seeds: Sequence[int], gpu_id: int) -> str:
    """Train what `output` does not hold yet, and return the table in Markdown."""
    base = load_config(config_path)
    corpus = Path(base["paths"]["corpus"])
    results: dict[str, list[dict[str, Any]]] = {row: [] for row in ROWS}
    sets = {split: corpus / split / "cteb.spacy" for split in _SPLITS}
    for seed in seeds:
        for row, changes in ROWS.items():
            base["system"]["seed"] = seed
            result = output / row.replace(" ", "_") / f"seed{seed}.json"
            results[row].append(
                run_once(partial(row_config, base, **changes), sets, result, gpu_id)
            )
    return _table(results, _relative_times(output, corpus))


def _relative_times(output: Path, corpus: Path) -> dict[str, float]:
    """Each row's processor time in int8, over that of the row without features."""
    pipelines = {row: spacy.load(output / row.replace(" ", "_") / "fast") for row in ROWS}
    references = read_references(pipelines["full"], corpus / "test" / "cteb.spacy")
    times = processor_times(pipelines, [doc.text for doc in references[:_TIMED_SENTENCES]])
    return {row: times[row] / times["no features"] for row in ROWS}


def _table(results: dict[str, list[dict[str, Any]]], times: dict[str, float]) -> str:
    columns = {f"{split} {name}": (split, key) for split in _SPLITS for name, key in _KEYS.items()}
    rows = []
    for row, runs in results.items():
        scores = ([100 * run[split].get(key, 0) for run in runs] for split, key in columns.values())
        rows.append([row, *(mean_and_spread(own, 1) for own in scores), f"{times[row]:.2f}×"])
    return markdown_table(["Model", *columns, "Time"], rows)
