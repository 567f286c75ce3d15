"""Which sentences are list items, and the lead-ins that they stand under.

Read alone, the item of `The bank shall not:` / `(a) Charge a fee` would be an order.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..lexicon import MODALS, NEGATORS
from .boundaries import BULLET, OPENERS, sentence_starts

MAX_DEPTH = 8  # open lists; past that the outermost is forgotten
_LEAD_IN_END = re.compile(r"(?:[:—–]|\s-|--)[*_]*$")
_ANNOUNCES_LIST = re.compile(r"\b(?:following|as follows)\b")
_OPEN_WORDS = MODALS | NEGATORS | {"to", "don't", "don’t"}
_MORE_FOLLOWS = re.compile(r"[;,](?: and| or| and/or| nor)?$")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_NUMBERINGS = {"1": r"\d+", "i": r"[ivx]+", "a": r"[a-z]", "A": r"[A-Z]"}


@dataclass(frozen=True)
class _Sentence:
    text: str
    n_breaks: int  # line breaks before it
    indent: int
    marker: str  # such as `(a)` or `-`; empty if it has none

    def leads_to(self, following: "_Sentence") -> bool:
        if not following.n_breaks:
            return False
        end = self.text[-200:]
        is_open = "".join(end.lower().split()[-1:]) in _OPEN_WORDS or _ANNOUNCES_LIST.search(end)
        is_sibling = following.marker and _same_style(self, following)
        return bool(_LEAD_IN_END.search(end) or (following.marker and is_open and not is_sibling))


@dataclass
class _List:
    lead_ins: tuple[int, ...]
    first: _Sentence

    def takes(self, sentence: _Sentence, previous: _Sentence) -> bool:
        first = self.first
        if first.marker or sentence.marker:
            restarts = sentence.marker == first.marker and sentence.marker.strip("().") in "aiA"
            return _same_style(first, sentence) and not restarts
        if _MORE_FOLLOWS.search(previous.text[-10:]):
            return True
        # Nothing marks these items. They go on until a paragraph opens as sentences do.
        opens_sentence = any(s.text.split(maxsplit=1)[0] in OPENERS for s in (first, sentence))
        is_spaced_alike = sentence.n_breaks <= first.n_breaks
        return is_spaced_alike and not opens_sentence and not _MORE_FOLLOWS.search(first.text[-10:])


def find_lead_ins(text: str, starts: Sequence[int]) -> list[tuple[int, ...]]:
    """For the sentence at each offset, the numbers of its lead-ins, outermost first."""
    sentences = _read_sentences(text, starts)
    found: list[tuple[int, ...]] = [()] * len(sentences)
    lists: list[_List] = []
    for number, (previous, sentence) in enumerate(pairwise(sentences), 1):
        if previous.leads_to(sentence):
            lead_ins = (*found[number - 1], number - 1)[-MAX_DEPTH:]
            lists = [*lists, _List(lead_ins, sentence)][-MAX_DEPTH:]
            found[number] = lead_ins
        elif sentence.n_breaks:
            while lists and not lists[-1].first.marker and not lists[-1].takes(sentence, previous):
                lists.pop()
            depths = [i for i, item in enumerate(lists) if item.takes(sentence, previous)]
            if depths:
                del lists[depths[-1] + 1 :]
                found[number] = lists[-1].lead_ins
            elif not sentence.marker and not sentence.indent and sentence.n_breaks > 1:
                lists.clear()
    return found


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


def _same_style(first: _Sentence, other: _Sentence) -> bool:
    """Whether `other` has a marker that can follow that of `first` in one list."""
    label = first.marker.strip("().")
    numbering = next((p for p in _NUMBERINGS.values() if re.fullmatch(p, label)), None)
    if numbering is None:
        return first.marker == other.marker and first.indent == other.indent
    pattern = re.escape(first.marker).replace(label, numbering)
    # Numbers may be aligned on their right edge.
    return bool(re.fullmatch(pattern, other.marker)) and abs(first.indent - other.indent) < 2
