"""Lists too long for the network to follow. It reads their ends, and the middle is put back."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from spacy.attrs import IS_PUNCT
from spacy.tokens import Doc

from ..drafts import Draft
from .contexts import Context
from .lists import JOINER, MEMBER, ListTags

MIN_INNER_MEMBERS = 8  # between two separators each; a list has two or three more
_MAX_MEMBER_TOKENS = 8
_DEPTH_CHANGES = {"(": 1, "[": 1, ")": -1, "]": -1}
_ENDS_LIST = frozenset(["and", "or", ":", ";"])


def fold(doc: Doc, context: Context, anchors: Container[int]) -> Context:
    """Hide the inner members of each long list, but for any that holds a predicate."""
    sentence: Any = doc[context.start : context.end]
    if sentence.to_array([IS_PUNCT]).sum() <= MIN_INNER_MEMBERS:
        return context
    hidden: dict[int, list[list[int]]] = {}
    for members in _long_lists(doc, [word for word in context.words if word >= context.start]):
        skipped = []
        for member in members[2:]:
            if member is not members[-1] and not any(word in anchors for word in member):
                skipped.append(member)
            elif skipped:
                hidden[member[0]], skipped = skipped, []
    if not hidden:
        return context
    gone = {word for members in hidden.values() for member in members for word in member}
    return replace(context, words=[w for w in context.words if w not in gone], hidden=hidden)


def unfold(context: Context, draft: Draft, list_tags: ListTags) -> None:
    """A field that reaches over hidden members gets them, as members if it is split there."""
    for part in draft.parts if context.hidden else ():
        for after in part.tokens[1:]:
            for member in context.hidden.get(after, ()):
                part.tokens += member
                if list_tags.get(after) == MEMBER:
                    list_tags |= dict.fromkeys(member, MEMBER) | {member[-1]: JOINER}
        part.tokens.sort()


def _long_lists(doc: Doc, words: list[int]) -> Iterator[list[list[int]]]:
    """The inner members of each list, each with the separator after it."""
    texts = [doc[word].lower_ for word in words]
    separator = ";" if texts.count(";") > MIN_INNER_MEMBERS else ","
    cuts, depth = [], 0
    for place, text in enumerate(texts):
        depth = max(0, depth + _DEPTH_CHANGES.get(text, 0))
        if text == separator and not depth:
            cuts.append(place + 1)

    def is_member(bounds: tuple[int, int]) -> bool:
        start, end = bounds
        return 1 < end - start <= _MAX_MEMBER_TOKENS + 1 and texts[start] not in _ENDS_LIST

    for is_list, group in groupby(pairwise(cuts), is_member):
        if is_list and len(run := list(group)) >= MIN_INNER_MEMBERS:
            yield [words[start:end] for start, end in run]
