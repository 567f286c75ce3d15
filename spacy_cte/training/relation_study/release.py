"""The shipped model: trained on all CrossRE domains, and scored on their test sets."""

from pathlib import Path
from statistics import fmean
from typing import Any

from spacy.language import Language

from ...relations.recipe import Recipe
from ...relations.sentences import hold_out
from ..relations.examples import score_pipeline
from ..relations.pipelines import build_pipeline
from .corpora import DOMAINS, read_crossre
from .runs import Study


def train_shipped(study: Study) -> tuple[Language, dict[str, Any]]:
    """The pipeline, and its scores on the slice of the dev sets that chose its thresholds."""
    settings = study.config["shipped"]
    train = [sentence for domain in DOMAINS for sentence in study.read(domain, "train")]
    dev = [sentence for domain in DOMAINS for sentence in study.read(domain, "dev")]
    rest, selection = hold_out(dev, settings["selection_share"])
    learner = study.pretrained(study.config["rows"][settings["row"]], 0).train(
        [train + rest],
        Recipe(**settings["recipe"]),
        dev=selection,
        learn_entities=True,
        max_steps=study.config["model"]["max_steps"],
    )
    nlp = build_pipeline(learner)
    return nlp, score_pipeline(nlp, selection, raw=False)


def score_shipped(nlp: Language, assets: Path) -> dict[str, Any]:
    tests = {domain: read_crossre(assets, domain, "test") for domain in DOMAINS}
    gold = {domain: score_pipeline(nlp, test, raw=False) for domain, test in tests.items()}
    raw = score_pipeline(nlp, [sentence for test in tests.values() for sentence in test], raw=True)
    return {
        "gold_entities": {
            "mean_macro_f": fmean(scores["relations_macro_f"] for scores in gold.values()),
            "macro_f": {domain: scores["relations_macro_f"] for domain, scores in gold.items()},
            "micro_f": {domain: scores["relations_f"] for domain, scores in gold.items()},
        },
        "raw_text": {name: value for name, value in raw.items() if name != "ents_per_type"},
    }
