"""Scores of entity linking on benchmarks in ELEVANT's format."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from ..knowledge.mentions import Text
from ..knowledge.names import NameKind, name_key
from ..knowledge.store import Match, Store
from ..pipeline.linker import LINKS_KEY, THRESHOLD

Article = dict[str, Any]
Label = dict[str, Any]
Prediction = tuple[int, int, str]  # characters, and the entity's id

_BASELINE_WORDS = 5


def evaluate_linking(folder: Path, kb: Path, threshold: float = THRESHOLD) -> dict[str, Any]:
    """For each `*.benchmark.jsonl`, the scores of the linker and of the baseline."""
    paths = sorted(folder.glob("*.benchmark.jsonl"))
    if not paths:
        raise ValueError(f"{folder} holds no *.benchmark.jsonl file.")
    nlp, store = spacy.blank("en"), Store(kb)
    nlp.add_pipe("wikidata_linker", config={"kb": str(kb), "threshold": threshold})
    scores = {}
    for path in paths:
        with path.open(encoding="utf-8-sig") as file:
            articles = [json.loads(line) for line in file if line.strip()]
        docs = list(nlp.pipe(article["text"] for article in articles))
        systems = {
            "linker": [
                {(s.start_char, s.end_char, s.kb_id_) for s in doc.spans[LINKS_KEY]} for doc in docs
            ],
            "baseline": [link_most_connected(doc, store) for doc in docs],
        }
        scores[path.name.split(".")[0]] = {
            name: score_links(articles, predictions, store) for name, predictions in systems.items()
        }
    return scores


def link_most_connected(doc: Doc, store: Store) -> set[Prediction]:
    """The baseline: each longest capitalised name, other than a stop word, a date or a title,
    is linked to the most connected entity with that label or alias."""
    text, found, end = Text(doc), set(), 0
    for start, word in enumerate(text.words):
        if start < end or not word.is_capital:
            continue
        for stop in range(min(start + _BASELINE_WORDS, len(text.tokens)), start, -1):
            words = text.words[start:stop]
            if not words[-1].key or all(word.is_function for word in words):
                continue
            if matches := _full_name_matches(store, text.between(start, stop)):
                best, last = max(matches, key=lambda m: m.node.popularity), text.tokens[stop - 1]
                found.add((text.tokens[start].idx, last.idx + len(last), best.node.id))
                end = stop
                break
    return found


def score_links(
    articles: Iterable[Article], predictions: Iterable[set[Prediction]], store: Store
) -> dict[str, float]:
    """Precision, recall and F1, and recall on the mentions that are a name of their entity.

    An outermost label is found if it is predicted, or all of its required nested labels are.
    A prediction is wrong if it equals no label at all, nested or optional.
    """
    score, covered = PRFScore(), PRFScore()
    for article, predicted in zip(articles, predictions, strict=True):
        first, last = article["evaluation_span"]
        labels = article["labels"]
        inside = {link for link in predicted if first <= link[0] and link[1] <= last}
        score.fp += len(inside - set(map(_as_prediction, labels)))
        children = defaultdict(list)
        for label in labels:
            children[label.get("parent")].append(label)
        for label in filter(_is_required, children[None]):
            is_found = _is_found(label, inside, children)
            matches = _full_name_matches(store, article["text"][slice(*label["span"])])
            is_covered = any(match.node.id == label["entity_id"] for match in matches)
            for total in (score, covered) if is_covered else (score,):
                total.tp += is_found
                total.fn += not is_found
    return {"p": score.precision, "r": score.recall, "f": score.fscore, "covered_r": covered.recall}


def _full_name_matches(store: Store, name: str) -> list[Match]:
    return [match for match in store.matches(name_key(name)) if match.kind <= NameKind.ALIAS]


def _as_prediction(label: Label) -> Prediction:
    return label["span"][0], label["span"][1], label["entity_id"]


def _is_required(label: Label) -> bool:
    has_id = re.fullmatch(r"Q\d+", label["entity_id"])
    return bool(has_id) and not label.get("optional") and not label.get("desc")


def _is_found(label: Label, predicted: set[Prediction], children: dict[Any, list[Label]]) -> bool:
    parts = list(filter(_is_required, children[label["id"]]))
    return _as_prediction(label) in predicted or (
        bool(parts) and all(_is_found(part, predicted, children) for part in parts)
    )
