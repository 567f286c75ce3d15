"""Verbs joined by `or`. `Must repair or replace` demands neither, so it stays one tuple."""

from dataclasses import replace

from spacy.tokens import Doc

from ..drafts import ARGUMENT, RELATION, SUBJECT, Draft, Part
from .lists import ListTags

_FREE_CHOICE = ("permission", "possibility", "ability")  # "may do A or B" grants each


def holds_alone(draft: Draft) -> bool:
    """Whether the claim is true of each alternative."""
    return draft.negated or draft.modality in _FREE_CHOICE


def keep_choices(doc: Doc, found: list[tuple[Draft, ListTags]]) -> list[tuple[Draft, ListTags]]:
    """Fold the tuple of a verb after `or` into the last one before it that has its subject."""
    kept: list[tuple[Draft, ListTags]] = []
    last: dict[tuple[int, ...], int] = {}  # by subject, the place in `kept`
    for draft, tags in found:
        subject = tuple(draft.tokens(SUBJECT))
        first = kept[last[subject]][0] if subject in last else None
        if first and first.anchor < draft.anchor and (joined := _join(doc, first, draft)):
            kept[last[subject]] = joined, kept[last[subject]][1]
        else:
            last[subject] = len(kept)
            kept.append((draft, tags))
    return kept


def _join(doc: Doc, first: Draft, second: Draft) -> Draft | None:
    used = first.all_tokens()
    start = min((i for i in second.tokens(RELATION) if i > first.anchor), default=second.anchor)
    if doc[start - 1].lower_ != "or" or holds_alone(first) or holds_alone(second):
        return None
    if start in used:
        return first  # it has the alternative already
    own = [i for part in second.parts for i in part.tokens if i >= start and i not in used]
    if start - 2 in first.tokens(RELATION) and set(own) <= set(second.tokens(RELATION)):
        relation = Part(RELATION, sorted([*first.tokens(RELATION), start - 1, *own]))
        return replace(first, parts=[relation, *(p for p in first.parts if p.label != RELATION)])
    return replace(first, parts=[*first.parts, Part(ARGUMENT, sorted([start - 1, *own]))])
