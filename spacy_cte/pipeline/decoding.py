"""From the scores of one frame to a tuple."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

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
from ..models.heads import Arrays
from .edges import trim
from .frames import Frame
from .head_pipe import softmax
from .lists import ListTags
from .paths import best_path
from .tagging import FLAG_SLICES, FLAG_VALUES, TagSet

_COMPLEMENT = FIELD_LABELS.index(OBJECT)  # this label and all later ones
_OPEN_WORDS = DETERMINERS | PREPOSITIONS | {"and", "or", "if", "unless", "while", "because"}
_PREMODIFIERS = frozenset(["compound", "amod", "det", "nummod", "nmod:poss", "mark"])


class Scores(NamedTuple):
    """The network's output for one frame. Rows past the frame's words are padding.

    Most are lists, which at a sentence's size are faster than arrays.
    """

    tags: numpy.ndarray  # probabilities, (seq_len, n_tags)
    best_tags: list[int]
    fields: list[list[float]]  # for each label its words' probabilities, all complements as one
    list_tags: list[int]
    flags: list[float]  # logits


@dataclass
class _Run:
    """Neighbouring words of one field."""

    label: int
    columns: list[int]
    begins: bool


def read_scores(outputs: Arrays) -> Iterator[Scores]:
    """For each frame of one call of the network."""
    logits, list_tags, _, flags = outputs
    tags = softmax(logits)
    fields = (tags @ _fields_of_tags(tags.shape[2])).swapaxes(1, 2)
    lists = (array.tolist() for array in (logits.argmax(2), fields, list_tags.argmax(2), flags))
    return map(Scores, tags, *lists)


@cache
def _fields_of_tags(n_tags: int) -> numpy.ndarray:
    labels = numpy.minimum((numpy.arange(n_tags) - 1) // 2, _COMPLEMENT)
    return (labels[:, None] == numpy.arange(_COMPLEMENT + 1)).astype("float32")


def decode(doc: Doc, frame: Frame, tag_set: TagSet, scores: Scores) -> tuple[Draft, ListTags]:
    words = frame.words
    path = best_path(scores.tags, scores.best_tags[: len(words)], lambda c: _is_open(doc[words[c]]))
    runs = _find_runs(path)
    evidence = Evidence(frame.confidence, *_certainty(runs, scores.fields))
    parts = [
        Part(label, tokens)
        for label, columns in _join_runs(runs, scores.tags, tag_set)
        if (tokens := trim(doc, [words[column] for column in columns]))
    ]
    _attach_focus_adverbs(doc, parts)
    values = {}
    for name, classes in FLAG_SLICES.items():
        logits = scores.flags[classes]
        values[name] = FLAG_VALUES[name][logits.index(max(logits))]
    members = {word: tag for word, tag in zip(words, scores.list_tags, strict=False) if tag}
    return Draft(frame.anchor, parts, evidence=evidence, **values), members


def _find_runs(path: list[int]) -> list[_Run]:
    runs: list[_Run] = []
    continuation = None
    for column, tag in enumerate(path):
        if tag == continuation:
            runs[-1].columns.append(column)
        elif tag:
            label, is_inside = divmod(tag - 1, 2)
            runs.append(_Run(label, [column], begins=not is_inside))
            continuation = tag + 1 - is_inside
        else:
            continuation = None
    return runs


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


def _certainty(runs: list[_Run], fields: list[list[float]]) -> tuple[float, float]:
    """The mean probability of the fields' words, over all and in the weakest field. Doubt about
    which complement a word belongs to does not count: the claim is there either way."""
    if not runs:
        return 0.0, 0.0
    sums, counts = [0.0] * len(fields), [0] * len(fields)
    for run in runs:
        field = min(run.label, _COMPLEMENT)
        sums[field] += sum(fields[field][run.columns[0] : run.columns[-1] + 1])
        counts[field] += len(run.columns)
    means = [total / count for total, count in zip(sums, counts, strict=True) if count]
    return min(sum(sums) / sum(counts), 1.0), min(*means, 1.0)


def _join_runs(
    runs: list[_Run], tags: numpy.ndarray, tag_set: TagSet
) -> list[tuple[str, list[int]]]:
    """A run that does not begin a field continues the last one with its label."""
    fields: list[tuple[str, list[int]]] = []
    for run in runs:
        label, own = tag_set.labels[run.label], slice(2 * run.label + 1, 2 * run.label + 3)
        earlier = next((columns for name, columns in reversed(fields) if name == label), None)
        if earlier is None:
            fields.append((label, run.columns))
        elif not run.begins or label == RELATION:
            earlier += run.columns
        elif label == OBJECT and earlier[-1] == run.columns[0] - 1:
            fields.append((ARGUMENT, run.columns))
        elif label not in (SUBJECT, OBJECT, ATTRIBUTION):
            fields.append((label, run.columns))
        elif tags[run.columns, own].mean() > tags[earlier, own].mean():
            earlier[:] = run.columns  # a tuple has one subject, object and attribution
    return fields
