"""Distributive lists.

The model sees one tuple for a whole list, with each word tagged as shared, as part of a
member or as a joiner. `merge_lists` makes that from split tuples; `split_lists` undoes it.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise, product, takewhile
from math import prod

from spacy.tokens import Doc

from ..drafts import ATTRIBUTION, RELATION, Draft, Part
from ..lexicon import LIST_JOINERS, NEGATORS

SHARED, MEMBER, JOINER = LIST_TAGS = range(3)
MAX_SPLIT = 1024  # tuples from one predicate; past that its lists stay whole
_CONJUNCTIONS = frozenset("and & as plus but nor".split())
_EXCLUSIVE = ("only", "solely", "exclusively")

ListTags = dict[int, int]  # by token; a token that is left out is shared


def merge_lists(doc: Doc, drafts: list[Draft]) -> list[tuple[Draft, ListTags]]:
    """Join those tuples of one anchor that differ only in the members of lists."""
    groups = defaultdict(list)
    for draft in drafts:
        draft = replace(draft, parts=sorted(draft.parts, key=lambda p: (p.label, p.tokens[-1])))
        fixed = (*draft.tokens(RELATION), None, *draft.tokens(ATTRIBUTION))
        flags = (draft.implied, draft.negated, draft.modality, draft.mood)
        groups[fixed, flags, tuple(part.label for part in draft.parts)].append(draft)
    merged: list[tuple[Draft, ListTags]] = []
    for group in groups.values():
        joined = _merge_group(doc, group)
        merged += [joined] if joined else [(draft, {}) for draft in group]
    return merged


def _merge_group(doc: Doc, group: list[Draft]) -> tuple[Draft, ListTags] | None:
    columns = zip(*(draft.parts for draft in group), strict=True)
    variants = [{frozenset(part.tokens) for part in column} for column in columns]
    if prod(map(len, variants)) != len(group):
        return None
    parts = []
    tags: ListTags = {}
    for part, options in zip(group[0].parts, variants, strict=True):
        shared = frozenset.intersection(*options)
        members = sorted(sorted(option - shared) for option in options) if len(options) > 1 else []
        joiners = []
        for first, second in pairwise(members):
            gap = range(second[0] - 1, first[-1], -1) if first else ()
            found = list(takewhile(lambda i: is_joiner(doc, i), gap))
            if not found:
                return None
            joiners += found
        own = dict.fromkeys(joiners, JOINER) | {i: MEMBER for member in members for i in member}
        parts.append(Part(part.label, sorted(shared | own.keys())))
        tags |= own
    return replace(group[0], parts=parts), tags


def is_joiner(doc: Doc, index: int) -> bool:
    return doc[index].lower_ in LIST_JOINERS or doc[index].is_quote


def split_lists(doc: Doc, draft: Draft, tags: ListTags) -> list[Draft]:
    if not tags:
        return [draft]
    variants = [_split_part(doc, part, tags) for part in draft.parts]
    if prod(map(len, variants)) > MAX_SPLIT:
        return [draft]
    return [replace(draft, parts=list(parts)) for parts in product(*variants)]


def _split_part(doc: Doc, part: Part, tags: ListTags) -> list[Part]:
    """The part once for each member, or whole if its tags do not spell an `and` list."""
    tagged = [i for i in part.tokens if tags.get(i) == MEMBER]
    if not tagged or part.label in (RELATION, ATTRIBUTION):
        return [part]
    members: list[list[int]] = [[]]
    joiners = set()
    for index in part.tokens:
        if not tagged[0] <= index <= tagged[-1]:
            continue
        if tags.get(index) == JOINER and (is_joiner(doc, index) or doc[index].lower_ == "or"):
            joiners.add(doc[index].lower_)
            members += [[]] if members[-1] else []
        else:
            members[-1].append(index)
    if "or" in joiners or not joiners & _CONJUNCTIONS:
        return [part]
    shared = [i for i in part.tokens if not tagged[0] <= i <= tagged[-1] and i not in tags]
    shared = [i for i in shared if not (i == tagged[0] - 1 and doc[i].lower_ == "both")]
    if any(doc[i].lower_ in NEGATORS for i in shared):
        return [part]  # in "no toxicity and good efficacy", the negator is not shared
    if any(doc[i].lower_ in _EXCLUSIVE for i in shared if i < tagged[0]):
        return [part]  # "only Ada and Bo" is not "only Ada"
    return [Part(part.label, sorted(shared + member)) for member in members]
