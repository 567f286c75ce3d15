"""How good a mined lexicon is, beside as many of the most frequent candidates."""

import zlib
from collections.abc import Collection, Sequence
from enum import StrEnum

import numpy
import spacy
from spacy.tokens import Doc, Span

from ..phrases.candidates import find_candidates
from ..phrases.mining import MIN_COUNT, mine_tokens
from ..phrases.tokens import Tokens
from ..pipeline.phrase_marker import PHRASES_KEY, PhraseMarker


class Split(StrEnum):
    DEV = "dev"
    TEST = "test"


_FOLDS = {Split.TEST: 0, Split.DEV: 1}  # of five; the titles of the other three are the positives
_NOMINAL_LINKS = frozenset("compound flat amod nummod nmod nmod:poss appos conj punct".split())


def evaluate_mining(
    tokens: Tokens, titles: Collection[str], treebank: Sequence[Doc], split: Split
) -> dict[str, dict[str, float]]:
    """Recall of unseen titles that are candidates, and precision of the spans in parsed Docs."""
    folds = {title: zlib.crc32(title.encode()) % 5 for title in titles}
    candidates = find_candidates(tokens, MIN_COUNT)
    texts = candidates.texts(tokens)
    unseen = {text for text in texts if folds.get(text) == _FOLDS[split]}
    if not unseen:
        raise ValueError(f"No {split} title occurs {MIN_COUNT} times, so nothing can be scored.")
    positives = {title for title in titles if folds[title] not in _FOLDS.values()}
    lexicons = {}
    for name, names in {"titles": positives, "no_names": set()}.items():
        mined = mine_tokens(tokens, names.__contains__)
        lexicons[name] = {phrase.text: phrase.gain for phrase in mined}
    commonest = numpy.argsort(-candidates.counts, kind="stable")[: len(lexicons["titles"])]
    lexicons["frequency"] = {texts[i]: float(candidates.counts[i]) for i in commonest}
    return {
        name: {
            "phrases": len(gains),
            "unseen_titles": len(unseen),
            "title_recall": len(unseen & gains.keys()) / len(unseen),
            **_score_spans(gains, treebank),
        }
        for name, gains in lexicons.items()
    }


def _score_spans(gains: dict[str, float], treebank: Sequence[Doc]) -> dict[str, float]:
    marker = PhraseMarker(spacy.blank("en"))
    for key, gain in gains.items():
        marker.phrases.add(key, gain)
    verdicts = [_is_nominal(span) for doc in treebank for span in marker(doc).spans[PHRASES_KEY]]
    return {"spans": len(verdicts), "nominal_share": sum(verdicts) / max(len(verdicts), 1)}


def _is_nominal(span: Span) -> bool:
    """Whether the words hang together in the tree, as a head and a noun's kinds of modifier."""
    roots = [t for t in span if t.head == t or not span.start <= t.head.i < span.end]
    links = {t.dep_ for t in roots[0].children if span.start <= t.i < span.end and not t.is_space}
    return len(roots) == 1 and links <= _NOMINAL_LINKS
