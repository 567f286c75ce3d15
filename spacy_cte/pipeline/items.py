"""What the items of a list say together. Stage two has read each of them alone."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain

from spacy.tokens import Doc

from ..claims import CONDITIONAL, HYPOTHETICAL
from ..drafts import ARGUMENT, RELATION, Draft, Part
from ..lexicon import opens_condition
from .choices import holds_alone
from .contexts import Context

Found = dict[Context, list[Draft]]
_ITEM_ENDS = frozenset([",", ";", ".", "or", "and"])
_CONDITION_END = re.compile(
    r"(?:(?:only|even|except) )?(?:if|unless|when|whenever|provided that|as long as) ?[:—–-]*",
    re.IGNORECASE,
)
_LONGEST_END = 5  # tokens


def join_items(doc: Doc, found: Found) -> list[Draft]:
    """The tuples of all contexts of a Doc, which are given in text order."""
    lists: dict[int, dict[int, list[Context]]] = defaultdict(lambda: defaultdict(list))
    for context in found:
        starts = [*(start for start, _ in context.lead_ins[1:]), context.start]
        for (_, lead_in_end), start in zip(context.lead_ins, starts, strict=False):
            lists[lead_in_end][start].append(context)
    following = dict(zip(found, list(found)[1:], strict=False))
    for lead_in_end in sorted(lists, reverse=True):  # a sublist before the list that holds it
        items = _List(doc, found, lead_in_end, lists[lead_in_end])
        items.join()
        if (proviso := following.get(items.contexts[-1])) and not proviso.lead_ins:
            items.add_proviso(proviso)
    return list(chain(*found.values()))


@dataclass
class _List:
    doc: Doc
    found: Found
    lead_in_end: int
    items: Mapping[int, list[Context]]  # by first token; an item with a sublist has several

    def __post_init__(self) -> None:
        self.contexts = list(chain(*self.items.values()))

    def join(self) -> None:
        for context in self.contexts[1:]:  # a claim within the lead-in comes up with every item
            self.found[context] = [d for d in self.found[context] if _last(d) > self.lead_in_end]
        for context in self.contexts:
            if any(draft.negated and self._is_joint(draft) for draft in self.found[context]):
                self.found[context] = [d for d in self.found[context] if not self._is_order(d)]
        if (start := self._condition_start()) is not None:
            self._join_condition(start)
        elif any(self.doc[item[-1].end].lower_ == "or" for item in [*self.items.values()][:-1]):
            self._keep_choice()

    def add_proviso(self, context: Context) -> None:
        """A closing line such as `unless the holder agrees` limits every item."""
        opening = self.doc[context.start : context.start + _LONGEST_END].text
        if opening[0].islower() and opens_condition(opening):
            proviso = Part(CONDITIONAL, self._words(context.start, context.end))
            self.found[context] = []
            for draft in (draft for item in self.contexts for draft in self.found[item]):
                if self._is_joint(draft) and proviso not in draft.parts:
                    draft.parts = [*draft.parts, proviso]

    def _is_joint(self, draft: Draft) -> bool:
        return _first(draft) <= self.lead_in_end < _last(draft)

    def _is_order(self, draft: Draft) -> bool:
        """An item that was also read alone, which under a ban says the opposite."""
        return draft.mood == "command" and not draft.negated and _first(draft) > self.lead_in_end

    def _condition_start(self) -> int | None:
        """Where the condition begins that the items complete, if they do."""
        for start in range(max(0, self.lead_in_end + 1 - _LONGEST_END), self.lead_in_end + 1):
            if _CONDITION_END.fullmatch(self.doc[start : self.lead_in_end + 1].text):
                return start
        for draft in self.found[self.contexts[0]]:
            in_item = [part for part in draft.parts if part.tokens[-1] > self.lead_in_end]
            if self._is_joint(draft) and all(part.label == CONDITIONAL for part in in_item):
                return min(part.tokens[0] for part in in_item)
        return None

    def _join_condition(self, start: int) -> None:
        """One item is only a part of the condition, and no item is a fact."""
        first = self.contexts[0]
        condition = Part(CONDITIONAL, self._words(start, self.contexts[-1].end))
        outside = [draft for draft in self.found[first] if draft.anchor < start]
        limited = [draft for draft in outside if _last(draft) >= start] or outside
        for context in self.contexts:
            inside = (draft for draft in self.found[context] if _first(draft) >= start)
            self.found[context] = [replace(draft, mood=HYPOTHETICAL) for draft in inside]
        for draft in limited:
            parts = (Part(p.label, [i for i in p.tokens if i < start]) for p in draft.parts)
            draft.parts = [*(part for part in parts if part.tokens), condition]
        self.found[first][:0] = [d for d in outside if d.implied or d.tokens(RELATION)]

    def _keep_choice(self) -> None:
        """`must do A or B` demands neither. One item's tuples take the others as an argument."""
        others = None
        for start, item in self.items.items():
            joint = [d for context in item for d in self.found[context] if self._is_joint(d)]
            if others:
                for context in item:
                    self.found[context] = [d for d in self.found[context] if not self._is_joint(d)]
            elif any(map(holds_alone, joint)):
                return
            elif joint:
                end = item[-1].end - (self.doc[item[-1].end].lower_ == "or")
                everything = self._words(self.lead_in_end + 1, self.contexts[-1].end)
                others = [index for index in everything if not start <= index <= end]
                for draft in joint if others else ():
                    draft.parts = [*draft.parts, Part(ARGUMENT, others)]

    def _words(self, first: int, last: int) -> list[int]:
        tokens = [token.i for token in self.doc[first : last + 1] if not token.is_space]
        while len(tokens) > 1 and self.doc[tokens[-1]].lower_ in _ITEM_ENDS:
            tokens.pop()
        return tokens


def _first(draft: Draft) -> int:
    return min(part.tokens[0] for part in draft.parts)


def _last(draft: Draft) -> int:
    return max(part.tokens[-1] for part in draft.parts)
