"""From all decoded frames of a sentence to its tuples: whole, confident and distinct."""

import logging
from dataclasses import replace
from typing import Any

from spacy.tokens import Doc

from ..drafts import RELATION, SUBJECT, Draft
from .choices import keep_choices
from .contexts import Context
from .frames import context_size
from .guards import apply_guards, reads_as_negative
from .lists import ListTags, split_lists
from .long_lists import unfold

logger = logging.getLogger(__name__)


def finish(
    doc: Doc, context: Context, decoded: list[tuple[Draft, ListTags]], threshold: float, split: bool
) -> list[Draft]:
    for draft, list_tags in decoded:
        unfold(context, draft, list_tags)
    apply_guards(doc, [draft for draft, _ in decoded])
    kept = [(d, tags) for d, tags in decoded if _is_whole(d) and d.confidence >= threshold]
    distinct: dict[Any, Draft] = {}
    for draft, list_tags in keep_choices(doc, kept):
        for item in split_members(doc, draft, list_tags) if split else [draft]:
            distinct.setdefault((item.all_tokens(), *item.tokens(RELATION)[:1]), item)
    return list(distinct.values())


def split_members(doc: Doc, draft: Draft, list_tags: ListTags) -> list[Draft]:
    members = split_lists(doc, draft, list_tags)
    negative = [reads_as_negative(doc, member) for member in members] if members[1:] else []
    if any(negative):  # "no pain and good sleep": each member by its own words
        return [replace(m, negated=flag) for m, flag in zip(members, negative, strict=True)]
    return members


def report_limits(doc: Doc, context: Context, drafts: list[Draft]) -> None:
    """Say so if the length of a sentence, or of a list in it, may have cost words."""
    if (size := context_size(len(context.words))) < len(context.words):
        loss = f"has {len(context.words)} words. A tuple draws on the {size} around its verb"
    elif context.listed and not _all_tokens(drafts).issuperset(context.listed):
        loss = "has a long list, of which not all is in a tuple"
    else:
        return
    logger.warning("The sentence that begins %r %s.", doc[context.start :][:8].text[:60], loss)


def _all_tokens(drafts: list[Draft]) -> frozenset[int]:
    return frozenset().union(*(draft.all_tokens() for draft in drafts))


def _is_whole(draft: Draft) -> bool:
    has_relation = draft.tokens(RELATION) or (draft.implied and len(draft.parts) > 1)
    return bool(has_relation and (draft.tokens(SUBJECT) or draft.mood == "command"))
