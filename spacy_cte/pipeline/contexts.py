"""The words that stage two reads together: a sentence, or a list item after its lead-ins."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy
from spacy.attrs import IS_SPACE
from spacy.tokens import Doc

from ..claims import CONDITIONAL, HYPOTHETICAL
from ..drafts import ARGUMENT, Draft, Part
from ..models.spans import sentence_words
from .lead_ins import find_lead_ins

MAX_LEAD_IN = 128  # the last words of the lead-ins that an item is read with
_FREE_CHOICE = ("permission", "possibility", "ability")  # "may do A or B" grants each
_ITEM_ENDS = frozenset([",", ";", ".", "or", "and"])


@dataclass(frozen=True, eq=False)
class Context:
    words: numpy.ndarray  # tokens, without whitespace
    start: int  # the first token of the sentence itself; earlier ones are of lead-ins

    @property
    def lead_in(self) -> int | None:
        """The last token before the item, which is the same for all items of a list."""
        place = self.words.searchsorted(self.start)
        return int(self.words[place - 1]) if place else None


def find_contexts(doc: Doc) -> list[Context]:
    """A lead-in is read with each of its items, and alone only if it is too long for that."""
    sentences = sentence_words(doc)
    if len(sentences) < 2 or not doc.to_array(IS_SPACE).any():
        return [Context(words, int(words[0])) for words in sentences]
    chains = find_lead_ins(doc.text, [doc[int(words[0])].idx for words in sentences])
    covered = set[int]()
    contexts = {}
    for number, (words, chain) in enumerate(zip(sentences, chains, strict=True)):
        before = [sentences[lead_in][-MAX_LEAD_IN:] for lead_in in chain]
        shared = numpy.concatenate([words[:0], *before])[-MAX_LEAD_IN:]
        covered.update(lead_in for lead_in in chain if sentences[lead_in][0] >= shared[0])
        contexts[number] = Context(numpy.concatenate([shared, words]), int(words[0]))
    return [context for number, context in contexts.items() if number not in covered]


def join_items(doc: Doc, results: Sequence[tuple[Context, list[Draft]]]) -> list[Draft]:
    """The tuples of all contexts, with what the items of one list say together said once."""
    lists = defaultdict(list)
    drafts = []
    for context, found in results:
        if (lead_in := context.lead_in) is None:
            drafts += found
        else:
            lists[lead_in].append((context, found))
    said = set[int]()
    for items in lists.values():
        joined = list(_join_list(doc, items))
        # A claim within the lead-ins comes up again with every item and every sublist.
        repeated = [d for d in joined if _last(d) < items[0][0].start]
        drafts += [d for d in joined if d not in repeated or d.anchor not in said]
        said.update(d.anchor for d in repeated)
    return drafts


def _join_list(doc: Doc, items: list[tuple[Context, list[Draft]]]) -> Iterator[Draft]:
    first, last = items[0][0], items[-1][0]
    is_choice = any(doc[int(context.words[-1])].lower_ == "or" for context, _ in items[:-1])
    absorbed = set[int]()  # the anchors whose tuple already covers the later items
    has_alternatives = False
    for context, drafts in items:
        for draft in drafts:
            if _last(draft) < context.start:
                yield from [draft] if context is first else []
            elif _first(draft) >= context.start:
                yield replace(draft, mood=HYPOTHETICAL) if absorbed else draft
            elif context is not first:
                yield from [] if has_alternatives or draft.anchor in absorbed else [draft]
            elif draft.anchor < first.start and (part := _open_condition(draft, first)):
                # One item is only a part of the condition.
                absorbed.add(draft.anchor)
                whole = Part(CONDITIONAL, _words_between(doc, part.tokens[0], last))
                yield replace(draft, parts=[whole if p is part else p for p in draft.parts])
            elif is_choice and not draft.negated and draft.modality not in _FREE_CHOICE:
                has_alternatives = True
                rest = Part(ARGUMENT, _words_between(doc, _alternatives_start(doc, items), last))
                yield replace(draft, parts=[*draft.parts, rest])
            else:
                yield draft


def _open_condition(draft: Draft, context: Context) -> Part | None:
    """The condition that the item is, or completes."""
    in_item = [part for part in draft.parts if part.tokens[-1] >= context.start]
    return in_item[0] if in_item and all(p.label == CONDITIONAL for p in in_item) else None


def _alternatives_start(doc: Doc, items: list[tuple[Context, list[Draft]]]) -> int:
    end = int(items[0][0].words[-1])
    return end if doc[end].lower_ == "or" else items[1][0].start


def _words_between(doc: Doc, start: int, last: Context) -> list[int]:
    tokens = [token.i for token in doc[start : int(last.words[-1]) + 1] if not token.is_space]
    while len(tokens) > 1 and doc[tokens[-1]].lower_ in _ITEM_ENDS:
        tokens.pop()
    return tokens


def _first(draft: Draft) -> int:
    return min(part.tokens[0] for part in draft.parts)


def _last(draft: Draft) -> int:
    return max(part.tokens[-1] for part in draft.parts)
