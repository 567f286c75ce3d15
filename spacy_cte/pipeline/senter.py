"""A rule-based sentence splitter, cheap enough to run before the encoder."""

import re
from bisect import bisect_left
from collections.abc import Iterator

import numpy
from spacy.attrs import IDX, SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ..lexicon import AUXILIARIES, DETERMINERS, PREPOSITIONS

# A name or an example always follows these.
_LEADING_ABBREVIATIONS = frozenset(
    """mr mrs ms messrs mme mlle dr prof rev fr sen sens rep reps gov gen col lt maj capt sgt cpl
    adm brig cmdr pres hon supt det insp mt ft e.g i.e eg ie cf viz vs v approx incl excl esp
    ca""".split()
)
# Abbreviations only before a number; most are also ordinary words.
_NUMBERING_ABBREVIATIONS = frozenset(
    """no nos fig figs eq eqs vol vols pp ch chap sec sect art para pt ref refs tab ver ext tel
    op est max min reg stat rs""".split()
)
# These may also end a sentence.
_ABBREVIATIONS = frozenset(
    """inc corp co cos ltd bros jr sr st ave blvd rd dept univ assn govt etc al ed eds sp spp
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues thu thurs fri calif fla conn
    pa va ga mich minn colo ariz tenn wis okla ala neb nev ky md lb lbs oz sq hr hrs yr yrs tsp
    tbsp mfg pub fed resp""".split()
)
# Capitalised, these rarely stand anywhere but at the start of a sentence.
_OPENERS = frozenset(
    """The A An This That These Those There It Its He She They We I You His Her Their Our My Your
    In On At By For From With As After Before During Since Until If Unless When While Although
    Though But And Or So Yet However Then Thus Some Many Most Each All Both One What Who Why How
    Where Please Do Meanwhile According Despite Because Such Other Mr Mrs Ms""".split()
)
_UNFINISHED = AUXILIARIES | DETERMINERS | PREPOSITIONS | {"and", "or", "but", "that", "which"}

# Tokenised text sets its closing quotes and brackets off with a space.
_CLOSERS = r"""(?:["'”’»)\]]|\[\d{1,3}\]| (?:''|[)\]])(?=\s))*"""
_STOP = re.compile(rf"(?<![.!?…])([.!?…]++)({_CLOSERS}+)\s+(?=\S)|[。！？]++[」』”]*+\s*+(?=\S)")
_LAST_WORD = re.compile(r"(?:[^\W_]|(?<=\w)[.'’])*$")
_NEXT_WORD = re.compile(r"""["'“‘`(\[ ]{0,4}(\w*)""")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}|[^\W\d_]")
_ITEM_NUMBER = re.compile(r"(?:^|[\r\n])[ \t]*(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{1,4})$")
_BULLET = re.compile(r"[*•·‣◦#>+]|[-–] |\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)] ")
_LINE_BREAK = re.compile("\r\n|[\n\r\x0b\x0c\x85\u2028]")
_PARAGRAPH_BREAK = re.compile(
    rf"(?<!\s)[^\S\r\n]*+(?:\u2029|(?>{_LINE_BREAK.pattern})"
    rf"[^\S\r\n]*+(?>{_LINE_BREAK.pattern}))\s*+"
)
_LOOK_BACK = 24  # characters; longer than any abbreviation
_SHORT_LINE = 0.6  # share of its paragraph's width below which a line was not wrapped


def sentence_starts(text: str) -> list[int]:
    """Character offsets at which a sentence starts, the first sentence apart."""
    starts = {stop.end() for stop in _STOP.finditer(text) if _ends_sentence(text, stop)}
    offset = 0
    for gap in _PARAGRAPH_BREAK.finditer(text + "\n\n"):
        starts.update(offset + start for start in _deliberate_breaks(text[offset : gap.start()]))
        offset = gap.end()
        starts.add(offset)
    first = len(text) - len(text.lstrip())
    return sorted(start for start in starts if first < start < len(text))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    marks, closers = stop.groups()
    if marks is None:
        return True
    following = _NEXT_WORD.match(text, stop.end())
    next_word = following[1] if following else ""
    if text[stop.end()] in ",;:.":
        return False
    if marks != ".":
        trails_off = marks[-1] in ".…"
        return next_word[:1].isupper() or not (closers or trails_off or _is_brand(text, stop))
    before = text[max(0, stop.start() - _LOOK_BACK) : stop.start()]
    last = _LAST_WORD.search(before.removesuffix(" "))
    word = last[0] if last else ""
    lower = word.lower()
    if _ITEM_NUMBER.search(before) and not _is_wrapped_number(before, word):
        return False
    if lower in _LEADING_ABBREVIATIONS:
        # In capitals or after a number these are units and states: "20 ms.", "Davis, CA."
        is_other_word = word.isupper() or before[: -len(word)].rstrip()[-1:].isdigit()
        return is_other_word and next_word in _OPENERS
    if lower in _NUMBERING_ABBREVIATIONS:
        return not any(map(str.isdigit, next_word))
    if lower in _ABBREVIATIONS or _INITIALS.fullmatch(word):
        is_initial = text.startswith(".", stop.end() + 1)
        return next_word in _OPENERS and not is_initial
    return not (closers and next_word[:1].islower())


def _is_brand(text: str, stop: re.Match[str]) -> bool:
    """`Yahoo! said`: a capitalised word, its mark, then lower case."""
    words = text[max(0, stop.start() - _LOOK_BACK) : stop.start()].split()
    return bool(words) and words[-1].istitle() and text[stop.end()].islower()


def _is_wrapped_number(before: str, word: str) -> bool:
    """A sentence's last number that was wrapped onto a line of its own is no item number."""
    earlier = before[: -len(word)].split()
    return earlier[-1] in _UNFINISHED if earlier else False


def _deliberate_breaks(paragraph: str) -> Iterator[int]:
    """Line breaks after a heading or before a list item, as opposed to hard wraps."""
    lines = paragraph.splitlines(keepends=True)
    width = max(map(len, lines), default=0)
    offset = 0
    for line, following in zip(lines, lines[1:], strict=False):
        offset += len(line)
        rest, words = following.lstrip(), line.split()
        if not rest or not words:
            continue
        next_word = rest.split(maxsplit=1)[0]
        is_short = len(line) + len(next_word) < _SHORT_LINE * width
        is_finished = words[-1].lower() not in _UNFINISHED and words[-1][-1] not in ",-"
        if _BULLET.match(rest):
            is_break = is_finished or is_short or bool(_BULLET.match(line.lstrip()))
        else:
            opens = next_word in _OPENERS and next_word not in ("I", "Mr", "Mrs", "Ms")
            is_break = (
                is_finished and words[-1][-1] != "." and (opens or (is_short and rest[0].isupper()))
            )
        if is_break:
            yield offset + len(following) - len(rest)


@Language.component("cte_senter", assigns=["token.is_sent_start", "doc.sents"])
def split_sentences(doc: Doc) -> Doc:
    """Decide every boundary that is still unset; those that the user has set stand."""
    if not len(doc):
        return doc
    offsets, given = doc.to_array([IDX, SENT_START]).astype(numpy.int64).T
    if given[1:].all():
        return doc
    found = numpy.full(len(doc) + 1, -1)
    token_offsets = offsets.tolist()
    found[[0, *(bisect_left(token_offsets, start) for start in sentence_starts(doc.text))]] = 1
    return doc.from_array([SENT_START], numpy.where(given, given, found[:-1]).astype(numpy.uint64))
