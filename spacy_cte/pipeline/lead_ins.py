"""Which sentences are list items, and the lead-ins that they stand under.

Read alone, the item of `The bank shall not:` / `(a) Charge a fee` would be an order.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..boundaries import BULLET, OPENERS, sentence_starts
from ..lexicon import MODALS, NEGATORS, opens_condition

MAX_DEPTH = 8  # open lists; past that the outermost is forgotten
MAX_UNMARKED = 50  # items that neither a marker nor a semicolon ties to their list
_LEAD_IN_END = re.compile(r"(?:[:—–]|\s-|--)[*_]*$")
_ANNOUNCES_LIST = re.compile(r"\b(?:following|as follows)\b")
_OPEN_WORDS = MODALS | NEGATORS | {"to", "don't", "don’t"}
_MORE_FOLLOWS = re.compile(r"[;,](?: and| or| and/or| nor)?$")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_NUMBERINGS = (r"\d+", "[ivx]+", "[a-z]", "[IVX]+", "[A-Z]")


@dataclass(frozen=True)
class _Sentence:
    text: str
    n_breaks: int  # line breaks before it
    indent: int
    marker: str  # such as `(a)` or `-`; empty if it has none

    @property
    def is_open(self) -> bool:
        end = _LEAD_IN_END.sub("", self.text[-200:])
        return "".join(end.lower().split()[-1:]) in _OPEN_WORDS or bool(_ANNOUNCES_LIST.search(end))

    def leads_to(self, following: "_Sentence") -> bool:
        if not following.n_breaks:
            return False
        is_sibling = following.marker and _same_style(self, following)
        return bool(
            _LEAD_IN_END.search(self.text[-5:])
            or (following.marker and self.is_open and not is_sibling)
        )


@dataclass
class _List:
    lead_ins: tuple[int, ...]
    is_open: bool  # its lead-in is no sentence without the items
    items: list[_Sentence]

    def takes_marked(self, sentence: _Sentence) -> bool:
        first = self.items[0]
        # Markdown may number every item 1.
        repeats = sentence.marker == self.items[-1].marker == "1."
        restarts = sentence.marker == first.marker and _is_numbered(first) and not repeats
        return _same_style(first, sentence) and not restarts

    def takes_unmarked(self, sentence: _Sentence, previous: _Sentence, has_subject: bool) -> bool:
        first = self.items[0]
        if sentence.marker or (sentence.text[0].islower() and opens_condition(sentence.text)):
            return False
        if _MORE_FOLLOWS.search(previous.text[-10:]):
            return True
        # Nothing joins these lines to the list, so they must look like its first item.
        return (
            (self.is_open or previous.text[-1].isalnum())
            and not _MORE_FOLLOWS.search(first.text[-10:])
            and sentence.n_breaks <= first.n_breaks
            and sentence.text[0].islower() == first.text[0].islower()
            and not any(s.text.split(maxsplit=1)[0] in OPENERS for s in (first, sentence))
            and not has_subject
            and len(self.items) < MAX_UNMARKED
        )


def find_lead_ins(
    text: str, starts: Sequence[int], has_subject: Callable[[int], bool] = lambda number: False
) -> list[tuple[int, ...]]:
    """For the sentence at each offset, the numbers of its lead-ins, outermost first."""
    sentences = _read_sentences(text, starts)
    found: list[tuple[int, ...]] = [()] * len(sentences)
    lists: list[_List] = []
    for number, (previous, sentence) in enumerate(pairwise(sentences), 1):
        if previous.leads_to(sentence):
            found[number] = (*found[number - 1], number - 1)[-MAX_DEPTH:]
            lists = [*lists, _List(found[number], previous.is_open, [sentence])][-MAX_DEPTH:]
        elif sentence.n_breaks and lists:
            owner = _find_list(lists, sentence, previous, has_subject(number))
            if owner:
                owner.items.append(sentence)
                found[number] = owner.lead_ins
    return found


def _find_list(
    lists: list[_List], sentence: _Sentence, previous: _Sentence, has_subject: bool
) -> _List | None:
    """The open list that a line continues. Those that it ends are taken out of `lists`."""
    while lists and not lists[-1].items[0].marker:
        if lists[-1].takes_unmarked(sentence, previous, has_subject):
            return lists[-1]
        lists.pop()
    if depths := [depth for depth, item in enumerate(lists) if item.takes_marked(sentence)]:
        # Numbers may be aligned on their right edge.
        offsets = {depth: abs(lists[depth].items[0].indent - sentence.indent) for depth in depths}
        del lists[min(reversed(depths), key=lambda depth: offsets[depth] // 2) + 1 :]
        return lists[-1]
    if lists and not sentence.marker and not sentence.indent:
        if sentence.n_breaks > 1 or not _is_numbered(lists[-1].items[0]):
            lists.clear()
    elif lists and sentence.marker == lists[-1].items[0].marker and _is_numbered(sentence):
        lists.pop()  # another list has begun
    return None


def free_starts(text: str) -> list[int]:
    """The sentence starts at which a text can be cut without parting an item from its lead-in."""
    starts = [len(text) - len(text.lstrip()), *sentence_starts(text)]
    free, needed = [], len(starts)
    for number, lead_ins in reversed(list(enumerate(find_lead_ins(text, starts)))):
        needed = min(needed, number, *lead_ins)
        if number and needed == number:
            free.append(starts[number])
    return free[::-1]


def _read_sentences(text: str, starts: Sequence[int]) -> list[_Sentence]:
    sentences, gap = [], ""
    for start, end in pairwise([*starts, len(text)]):
        whole = text[start:end]
        body = whole.rstrip().removesuffix(">").rstrip() or whole[:1]
        *lines, indent = _LINE_BREAK.split(gap)
        marker = BULLET.match(body)
        sentences.append(
            _Sentence(
                body, len(lines), len(indent) * bool(lines), marker[0].strip() if marker else ""
            )
        )
        gap = whole[len(body) :]
    return sentences


def _is_numbered(sentence: _Sentence) -> bool:
    return sentence.marker.strip("().").isalnum()


def _same_style(first: _Sentence, other: _Sentence) -> bool:
    """Whether `other` has a marker that can follow that of `first` in one list."""
    label = first.marker.strip("().")
    numbering = next((pattern for pattern in _NUMBERINGS if re.fullmatch(pattern, label)), None)
    if numbering is None:
        return first.marker == other.marker and other.indent <= first.indent
    return bool(re.fullmatch(re.escape(first.marker).replace(label, numbering), other.marker))
