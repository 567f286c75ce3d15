"""Lists too long for the network to follow. It reads their ends, and the middle is put back."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from spacy.attrs import IS_PUNCT
from spacy.tokens import Doc, Token

from ..drafts import Draft
from ..lexicon import DETERMINERS, NEGATORS, PREPOSITIONS, condition_role, opens_condition
from .contexts import Context
from .lists import JOINER, MEMBER, ListTags

MIN_INNER_MEMBERS = 8  # between two separators each; a list has two or three more
_MAX_MEMBER_TOKENS = 8
_DEPTH_CHANGES = {"(": 1, "[": 1, ")": -1, "]": -1}
_ENDS_LIST = frozenset(["and", "or", ":", ";"])
_TURNS = NEGATORS | {"but", "if", "unless", "except", "including", "according", "and/or", ":", ";"}

Member = list[int]  # its words, and the separator after them


def fold(doc: Doc, context: Context, anchors: Container[int]) -> Context:
    """Hide the inner members of each long list, but for any that holds a predicate."""
    sentence: Any = doc[context.start : context.end]
    if sentence.to_array([IS_PUNCT]).sum() <= MIN_INNER_MEMBERS:
        return context
    lists = list(_long_lists(doc, [word for word in context.words if word >= context.start]))
    hidden: dict[int, list[Member]] = {}
    for members in (run for inner in lists for run in _plain_runs(doc, inner)):
        skipped = []
        for member in members[2:]:
            if member is not members[-1] and not any(word in anchors for word in member):
                skipped.append(member)
            elif skipped:
                hidden[member[0]], skipped = skipped, []
    gone = {word for members in hidden.values() for member in members for word in member}
    words = [word for word in context.words if word not in gone]
    listed = tuple(member[0] for members in lists for member in members)
    return replace(context, words=words, listed=listed, hidden=hidden)


def unfold(context: Context, draft: Draft, list_tags: ListTags) -> None:
    """A field that reaches over hidden members gets them, as members if it is split there."""
    for part in draft.parts if context.hidden else ():
        for before, after in pairwise(tuple(part.tokens)):
            if after not in context.hidden:
                continue
            # A field that only resumes here, as a relation may, does not hold the list.
            if before < context.words[bisect_left(context.words, after) - 2]:
                continue
            for member in context.hidden[after]:
                part.tokens += member
                if list_tags.get(after) == MEMBER:
                    list_tags |= dict.fromkeys(member, MEMBER) | {member[-1]: JOINER}
        part.tokens.sort()


def _long_lists(doc: Doc, words: list[int]) -> Iterator[list[Member]]:
    """The inner members of each list."""
    texts = [doc[word].lower_ for word in words]
    separator = ";" if texts.count(";") > MIN_INNER_MEMBERS else ","
    cuts, depth = [], 0
    for place, text in enumerate(texts):
        depth = max(0, depth + _DEPTH_CHANGES.get(text, 0))
        if text == separator and not depth:
            cuts.append(place + 1)

    def is_member(start: int, end: int) -> bool:
        return 1 < end - start <= _MAX_MEMBER_TOKENS + 1 and texts[start] not in _ENDS_LIST

    return _long_runs((words[start:end], is_member(start, end)) for start, end in pairwise(cuts))


def _plain_runs(doc: Doc, members: list[Member]) -> Iterator[list[Member]]:
    """The network must see what changes the sense of a list, such as `but not`, in its place."""
    tokens = [[doc[word] for word in member[:-1]] for member in members]
    pairs = pairwise([tokens[1], *tokens])  # the first member's neighbour is the second
    is_plain = (not _turns(own) and _opens_plainly(own, other) for other, own in pairs)
    return _long_runs(zip(members, is_plain, strict=True))


def _long_runs(members: Iterable[tuple[Member, bool]]) -> Iterator[list[Member]]:
    for belongs, group in groupby(members, lambda pair: pair[1]):
        if belongs and len(run := [member for member, _ in group]) >= MIN_INNER_MEMBERS:
            yield run


def _turns(member: list[Token]) -> bool:
    """Whether the list may end inside it: `hats; the market`, `hats in Oslo and pens`."""
    texts = [token.lower_ for token in member]
    before_and = texts[: texts.index("and")] if "and" in texts else []
    return bool(_TURNS & {*texts} or PREPOSITIONS & {*before_and} - {"of"})


def _opens_plainly(member: list[Token], neighbour: list[Token]) -> bool:
    """As a name or a noun phrase, or as its neighbour does. `However` and `in May` do not."""
    first, text = member[0], " ".join(token.text for token in member)
    if first.lower == neighbour[0].lower or first.lower_ in DETERMINERS or first.like_num:
        return True
    is_limit = opens_condition(text) or condition_role(text) != "condition"
    return not (first.is_lower and (is_limit or first.is_stop or text.endswith("ly")))
