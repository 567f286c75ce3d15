"""Frames: what both stages work on, and how they come from a reference Doc."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from spacy.tokens import Doc
from spacy.training import Example

from ..annotation import OWN_CONVENTION, Annotation
from ..drafts import ARGUMENT, RELATION, SUBJECT, Draft, Part
from ..tuples import get_tuples, to_draft
from .contexts import Context
from .lists import ListTags, is_joiner, merge_lists

# What stage one marks: one word of each predicate, or its span in BIO tags as in the paper.
Scheme = Literal["anchor", "bio"]

N_SLOTS = 4  # tuples for one predicate, a list counting once
MAX_CONTEXT = 256  # words around a predicate from which its fields can come
_RUN_ON, _RUN_ON_CONTEXT = 1000, 64  # no real sentence is so long, and attention is quadratic
_MAX_JOINERS = 3


def context_size(n_words: int) -> int:
    """How many of a sentence's words one frame sees."""
    return min(n_words, MAX_CONTEXT) if n_words <= _RUN_ON else _RUN_ON_CONTEXT


@dataclass
class Frame:
    """One tuple in the making."""

    doc: int  # which Doc of the batch
    context: Context
    anchor: int
    slot: int
    convention: int = OWN_CONVENTION
    confidence: float = 1.0
    marked: range | None = None  # the tokens that stage one marked, if more than the anchor
    words: list[int] = field(init=False)  # the part of the context that the network sees
    columns: range = field(init=False)  # the marked tokens' place in `words`

    def __post_init__(self) -> None:
        words = self.context.words
        place = bisect_left(words, self.anchor)
        size = context_size(len(words))
        start = max(0, min(place - size // 2, len(words) - size))
        self.words = words[start : start + size]
        marked = self.marked or range(self.anchor, self.anchor + 1)
        self.columns = range(
            bisect_left(self.words, marked.start), bisect_left(self.words, marked.stop)
        )


def locate(contexts: Iterable[Context], anchors: Sequence[int]) -> Iterator[tuple[Context, int]]:
    """Each context with the number of each anchor in it. `anchors` are ascending tokens."""
    for context in contexts:
        words = context.words
        shared = words[: bisect_left(words, context.start)]
        for first, last in [*((word, word) for word in shared), (context.start, words[-1])]:
            for number in range(bisect_left(anchors, first), bisect_right(anchors, last)):
                yield context, number


def gold_tuples(
    example: Example, annotation: Annotation
) -> dict[int, list[tuple[Draft, ListTags]]]:
    """For each anchor among the predicted Doc's tokens, the tuple of each slot."""
    by_anchor = defaultdict(list)
    for item in get_tuples(example.reference):
        if draft := _align(example, to_draft(item)):
            by_anchor[draft.anchor].append(draft)
    doc = example.predicted
    if "lists" in annotation.silent:
        return {anchor: [(_unite(doc, drafts), {})] for anchor, drafts in by_anchor.items()}
    return {
        anchor: sorted(merge_lists(doc, drafts), key=_reading_order)[:N_SLOTS]
        for anchor, drafts in by_anchor.items()
    }


def predicate_span(draft: Draft) -> range:
    """The unbroken part of the relation around the anchor, for BIO predicates."""
    relation, start, end = set(draft.tokens(RELATION)), draft.anchor, draft.anchor + 1
    while start - 1 in relation:
        start -= 1
    while end in relation:
        end += 1
    return range(start, end)


def _reading_order(merged: tuple[Draft, ListTags]) -> list[int]:
    return sorted((i for part in merged[0].parts for i in part.tokens), reverse=True)


def _align(example: Example, draft: Draft) -> Draft | None:
    alignment, doc = example.alignment.y2x, example.predicted

    def move(tokens: list[int]) -> list[int]:
        return sorted({j for i in tokens for j in alignment[i].tolist() if not doc[j].is_space})

    parts = [Part(part.label, moved) for part in draft.parts if (moved := move(part.tokens))]
    anchors = move([draft.anchor])
    return replace(draft, anchor=anchors[0], parts=parts) if anchors else None


def _unite(doc: Doc, drafts: list[Draft]) -> Draft:
    """One tuple with the words of all those that have the first one's subject, or its list."""
    first = min(drafts, key=lambda draft: len(draft.tokens(RELATION)))
    subject = set(first.tokens(SUBJECT))
    relation = set(first.tokens(RELATION))
    parts = [part for part in first.parts if part.label != SUBJECT]
    others = sorted((d for d in drafts if d is not first), key=lambda d: d.tokens(SUBJECT))
    for draft in others:
        own = set(draft.tokens(SUBJECT))
        joiners = _joiners_between(doc, subject, own)
        if not own & subject and not joiners:
            continue
        subject |= own | joiners
        taken = {i for part in parts for i in part.tokens} | subject
        for part in draft.parts:
            new = set(part.tokens) - taken - relation
            if new:
                new |= _joiners_between(doc, taken - subject - relation, new)
                label = ARGUMENT if part.label == RELATION else part.label
                parts.append(Part(label, sorted(new)))
                taken |= new
    return replace(first, parts=[Part(SUBJECT, sorted(subject)), *parts] if subject else parts)


def _joiners_between(doc: Doc, old: set[int], new: set[int]) -> set[int]:
    """The commas and conjunctions that lead from some words to the new ones, if any do."""
    if not old or not (new := new - old):
        return set()
    for edge, step in ((min(new), -1), (max(new), 1)):
        gap = set[int]()
        index = edge + step
        while 0 <= index < len(doc) and len(gap) < _MAX_JOINERS and is_joiner(doc, index):
            gap.add(index)
            index += step
        if gap and index in old:
            return gap - old
    return set()
