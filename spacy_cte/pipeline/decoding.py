"""From the scores of one frame to a tuple."""

from dataclasses import dataclass

import numpy
from spacy.tokens import Doc, Token

from ..drafts import (
    ARGUMENT,
    ATTRIBUTION,
    FIELD_LABELS,
    OBJECT,
    RELATION,
    SUBJECT,
    Draft,
    Evidence,
    Part,
)
from ..lexicon import DETERMINERS, FOCUS_ADVERBS, PREPOSITIONS
from .frames import Frame
from .lists import ListTags
from .paths import best_path
from .tagging import FLAG_SLICES, FLAG_VALUES, TagSet

_COMPLEMENT = FIELD_LABELS.index(OBJECT)  # this label and all later ones
_OPEN_WORDS = DETERMINERS | PREPOSITIONS | {"and", "or", "if", "unless", "while", "because"}
_PREMODIFIERS = frozenset(["compound", "amod", "det", "nummod", "nmod:poss", "mark"])
_EDGE_PUNCTUATION = frozenset([",", ";", ":", ".", "!", "?", "-", "--", "–", "—"])
_PAIRS = {"(": ")", "[": "]", "“": "”", "‘": "’", '"': '"', "``": "''"}


@dataclass
class _Run:
    """Neighbouring words of one field."""

    label: int
    columns: list[int]
    begins: bool


def decode(
    doc: Doc,
    frame: Frame,
    tag_set: TagSet,
    tags: numpy.ndarray,
    list_tags: numpy.ndarray,
    flags: numpy.ndarray,
) -> tuple[Draft, ListTags]:
    """tags: probabilities, (seq_len, n_tags); list_tags and flags: logits."""
    words = frame.words.tolist()
    path = best_path(tags, numpy.array([_is_open(doc[i]) for i in words]))
    labels = tags[:, 1::2] + tags[:, 2::2]
    runs: list[_Run] = []
    for column in path.nonzero()[0].tolist():
        label, is_inside = divmod(int(path[column]) - 1, 2)
        if is_inside and runs and (runs[-1].label, runs[-1].columns[-1]) == (label, column - 1):
            runs[-1].columns.append(column)
        else:
            runs.append(_Run(label, [column], begins=not is_inside))

    parts = [
        Part(label, tokens)
        for label, columns in _join_runs(runs, labels, tag_set)
        if (tokens := trim(doc, [words[column] for column in columns]))
    ]
    _attach_focus_adverbs(doc, parts)
    values = {name: FLAG_VALUES[name][flags[s].argmax()] for name, s in FLAG_SLICES.items()}
    best = list_tags.argmax(axis=1)
    members = {words[column]: int(best[column]) for column in best.nonzero()[0]}
    evidence = Evidence(frame.confidence, *_certainty(labels, path))
    return Draft(frame.anchor, parts, evidence=evidence, **values), members


def _attach_focus_adverbs(doc: Doc, parts: list[Part]) -> None:
    """A lone `only` belongs to the field after it, and turns `if` into `only if`."""
    for lone in [part for part in parts if part.label not in (SUBJECT, RELATION, OBJECT)]:
        if len(lone.tokens) == 1 and doc[lone.tokens[0]].lower_ in FOCUS_ADVERBS:
            for part in parts:
                if part.tokens[0] == lone.tokens[0] + 1 and part.label != RELATION:
                    part.tokens.insert(0, lone.tokens[0])
                    parts.remove(lone)
                    break


def _is_open(token: Token) -> bool:
    """Whether a field that ends in this word would be cut short."""
    return token.lower_ in _OPEN_WORDS or (token.dep_ in _PREMODIFIERS and token.head.i > token.i)


def _certainty(labels: numpy.ndarray, path: numpy.ndarray) -> tuple[float, float]:
    """The mean probability of the fields' words, over all and in the weakest field. Doubt about
    which complement a word belongs to does not count: the claim is there either way."""
    used = path.nonzero()[0]
    if not len(used):
        return 0.0, 0.0
    coarse = numpy.add.reduceat(labels[used], range(_COMPLEMENT + 1), axis=1)
    chosen = numpy.minimum((path[used] - 1) // 2, _COMPLEMENT)
    probabilities = numpy.minimum(coarse[numpy.arange(len(used)), chosen], 1)
    counts = numpy.bincount(chosen)
    means = numpy.bincount(chosen, probabilities)[counts > 0] / counts[counts > 0]
    return float(probabilities.mean()), float(means.min())


def _join_runs(
    runs: list[_Run], labels: numpy.ndarray, tag_set: TagSet
) -> list[tuple[str, list[int]]]:
    """A run that does not begin a field continues the last one with its label."""
    fields: list[tuple[str, list[int]]] = []
    for run in runs:
        index, label = run.label, tag_set.labels[run.label]
        earlier = next((columns for name, columns in reversed(fields) if name == label), None)
        if earlier is None:
            fields.append((label, run.columns))
        elif not run.begins or label == RELATION:
            earlier += run.columns
        elif label == OBJECT and earlier[-1] == run.columns[0] - 1:
            fields.append((ARGUMENT, run.columns))
        elif label not in (SUBJECT, OBJECT, ATTRIBUTION):
            fields.append((label, run.columns))
        elif labels[run.columns, index].mean() > labels[earlier, index].mean():
            earlier[:] = run.columns  # a tuple has one subject, object and attribution
    return fields


def trim(doc: Doc, tokens: list[int]) -> list[int]:
    """Take off stray punctuation, and close or open a bracket that a field cuts through."""
    while tokens and doc[tokens[0]].text in _EDGE_PUNCTUATION and not _is_sign(doc, tokens[0]):
        tokens = tokens[1:]
    while tokens and doc[tokens[-1]].text in _EDGE_PUNCTUATION:
        tokens = tokens[:-1]
    texts = [doc[i].text for i in tokens]
    for opener, closer in _PAIRS.items():
        if not tokens or not (_count(texts, opener) or closer in texts):
            continue
        surplus = (
            texts.count(opener) % 2
            if opener == closer
            else _count(texts, opener) - _count(texts, closer)
        )
        if surplus > 0 and texts[0] == opener:
            return trim(doc, tokens[1:])
        if surplus and texts[-1] in (opener, closer) and closer != "’":
            return trim(doc, tokens[:-1])
        if surplus > 0 and tokens[-1] + 1 < len(doc) and doc[tokens[-1] + 1].text == closer:
            return [*tokens, tokens[-1] + 1]
    return tokens


def _count(texts: list[str], mark: str) -> int:
    """A bracket also counts inside a token; a quotation mark there is an apostrophe."""
    return "".join(texts).count(mark) if mark in "()[]" else texts.count(mark)


def _is_sign(doc: Doc, index: int) -> bool:
    """The minus of `–4 °C`, which the tokenizer splits off."""
    token = doc[index]
    return (
        token.text in "-–"
        and not token.whitespace_
        and doc[index + 1 : index + 2].text[:1].isdigit()
    )
