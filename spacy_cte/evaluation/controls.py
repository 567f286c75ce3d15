"""Scores that check the scorer and the labels, rather than a pipeline."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import spacy

from ..corpus.benchmarks import read_carb, read_openie4
from ..corpus.splits import sentence_key
from ..corpus.standoff import read_standoff
from ..scoring.scorer import claims_of, score_claims
from ..scoring.tuple_match import score_tuples


def evaluate_openie4(assets: Path) -> dict[str, Any]:
    """OpenIE4's stored output on CaRB test, whose scores are published."""
    found = read_openie4(assets / "carb/system_outputs/test/openie4_output.txt")
    by_sentence = {sentence_key(sentence.text): sentence.claims for sentence in found}
    gold = read_carb(assets / "carb/gold/test.tsv")
    return asdict(score_tuples((s.claims, by_sentence.get(sentence_key(s.text), ())) for s in gold))


def compare_labellings(assets: Path) -> dict[str, Any]:
    """The second labelling of some training sentences, against the first."""
    nlp = spacy.blank("en")
    first, second = (
        {doc.text: doc for doc in read_standoff(nlp, assets / f"labels/{name}.jsonl", assets)}
        for name in ("train", "second")
    )
    return score_claims((first[text], claims_of(doc)) for text, doc in second.items())
