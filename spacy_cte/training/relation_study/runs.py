"""Runs of the study. Each is stored under a digest of all that decides it, and is not repeated."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from spacy.util import load_config

from ...corpus.splits import Split
from ...files import open_output, replace_when_done
from ...models.pytorch import require_train_extra
from ...relations.recipe import PRETRAINING, Recipe
from ...relations.schema import Schema
from ...relations.sentences import Sentence, without_types
from ...relations.weights import Weights, WeightsFile
from ..relations.pipelines import start_learner
from .corpora import DOMAINS, Corpora, read_crossre

Row = Mapping[str, Any]
Grid = list[list[list[float]]]  # macro-F1 by seed, training domain and scored domain


class Study:
    def __init__(self, config: Path, output: Path, overrides: dict[str, Any] | None = None) -> None:
        require_train_extra()
        self.config = load_config(config, overrides or {}, interpolate=True)
        self.output, self.assets = output, Path(self.config["paths"]["assets"])
        folder = Path(self.config["paths"]["corpus"])
        self.corpora = Corpora(self.assets, folder, self.config["corpora"])
        self._digests: dict[str, str] = {}
        self._loaded: dict[str, Any] = {}  # the last pre-trained learner, with its cache

    def grid(self, row: Row, seeds: Sequence[int], domains: Sequence[str], split: Split) -> Grid:
        return [[self._scores(row, seed, domain, split) for domain in domains] for seed in seeds]

    def read(self, domain: str, split: Split) -> list[Sentence]:
        return read_crossre(self.assets, domain, split)[: self.config["model"]["limit"]]

    def pretrained(self, row: Row, seed: int) -> Any:
        key = self._pretraining_key(row, seed)
        name = _digest(key)
        if name not in self._loaded:
            self._loaded.clear()
            path = self.output / f"encoders/{name}.bin"
            self._loaded[name] = read_encoder(path) if path.exists() else self._pretrain(row, key)
            if row.get("corpora") and not path.exists():
                write_encoder(self._loaded[name], path)
        # The cache holds the output of the layers that fine-tuning leaves alone.
        self._loaded[name].network.freeze(self.recipe(row).frozen_layers)
        return self._loaded[name]

    def pretraining_score(self, row: Row, seed: int) -> float:
        """Macro-F1 of the pre-trained network on arcs of sentences that it has not seen."""
        path = self.output / f"runs/{_digest(self._pretraining_key(row, seed))}.json"
        if not path.exists():
            scores = self.pretrained(row, seed).evaluate(self.corpora.read("arcs_dev"))
            _write_json(path, 100 * scores["macro_f"])
        return json.loads(path.read_bytes())

    def recipe(self, row: Row) -> Recipe:
        return Recipe(**self.config["fine_tuning"] | row.get("fine_tuning", {}))

    def _pretrain(self, row: Row, key: dict[str, Any]) -> Any:
        learner = start_learner(key["encoder"], key["architecture"], seed=key.get("seed", 0))
        if not row.get("corpora"):
            return learner
        corpora = [_typed(row, self.corpora.read(*corpus)) for corpus in row["corpora"].items()]
        recipe = Recipe(**key["recipe"])
        return learner.pretrain(corpora, recipe, seed=key["seed"], max_steps=key["max_steps"])

    def _pretraining_key(self, row: Row, seed: int) -> dict[str, Any]:
        key = {
            name: self.config["model"][name] for name in ("encoder", "architecture", "max_steps")
        }
        if not row.get("corpora"):
            return key
        recipe = replace(PRETRAINING, **self.config["pretraining"] | row.get("pretraining", {}))
        return key | {
            "corpora": [[self._corpus_digest(name), size] for name, size in row["corpora"].items()],
            "recipe": asdict(recipe),
            "entity_types": bool(row.get("entity_types")),
            "seed": seed if self.config["model"]["pretrain_each_seed"] else 0,
        }

    def _corpus_digest(self, name: str) -> str:
        if name not in self._digests:
            self._digests[name] = _digest(self.corpora.path(name).read_text(encoding="utf-8"))
        return self._digests[name]

    def _scores(self, row: Row, seed: int, domain: str, split: Split) -> list[float]:
        descriptions = dict(self.config["descriptions"]) if row.get("descriptions") else None
        key = {
            "pretraining": self._pretraining_key(row, seed),
            "recipe": asdict(self.recipe(row)),
            "limit": self.config["model"]["limit"],
            "entity_types": bool(row.get("entity_types")),
            "descriptions": descriptions,
            "run": [seed, domain, split],
        }
        path = self.output / f"runs/{_digest(key)}.json"
        if not path.exists():
            learner = self.pretrained(row, seed).train(
                [_typed(row, self.read(domain, "train"))],
                self.recipe(row),
                seed=seed,
                dev=_typed(row, self.read(domain, "dev")),
                descriptions=descriptions,
                max_steps=self.config["model"]["max_steps"],
            )
            sets = {name: _typed(row, self.read(name, split)) for name in DOMAINS}
            scores = {name: 100 * learner.evaluate(own)["macro_f"] for name, own in sets.items()}
            _write_json(path, key | {"macro_f": scores})
        return list(json.loads(path.read_bytes())["macro_f"].values())


def write_encoder(learner: Any, path: Path) -> None:
    from ...relations.checkpoints import store

    with replace_when_done(path) as draft:
        draft.write_bytes(Weights.of(store(learner) | {"schema": asdict(learner.schema)}).data)


def read_encoder(path: Path) -> Any:
    from ...relations.checkpoints import restore

    weights = WeightsFile(path)
    return replace(restore(weights), schema=Schema(**weights.parts["schema"]))


def _typed(row: Row, sentences: list[Sentence]) -> list[Sentence]:
    return sentences if row.get("entity_types") else without_types(sentences)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _write_json(path: Path, value: Any) -> None:
    with open_output(path) as file:
        json.dump(value, file, indent=1)
