"""Where sentences start in a text: after stops, blank lines and deliberate line breaks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .lexicon import AUXILIARIES, DETERMINERS, PREPOSITIONS

# A name follows these when they are capitalised; in lower case they are words or units.
_TITLES = frozenset(
    """mr mrs ms messrs mme mlle dr prof rev fr sen sens rep reps gov gen col lt maj capt sgt cpl
    adm brig cmdr pres hon supt det insp mt ft asst assoc""".split()
)
_NEVER_LAST = frozenset("e.g i.e eg ie cf viz vs v approx incl excl esp ca mr mrs dr prof".split())
# Abbreviations only before a number; most are also ordinary words.
_BEFORE_NUMBERS = frozenset(
    """no nos fig figs eq eqs vol vols pp ch chap sec sect art para pt ref refs tab ver ext tel
    op est max min reg stat rs""".split()
)
# These may also end a sentence.
_ABBREVIATIONS = frozenset(
    """Inc Corp Co Cos Ltd Bros Jr Sr St Ave Blvd Rd Dept Univ Assn Govt Mfg Jan Feb Mar Apr Jun
    Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Thu Thurs Fri Calif Fla Conn Pa Va Ga Mich Minn Colo
    Ariz Tenn Wis Okla Ala Neb Nev Ky Md INC CORP CO LTD ST inc corp ltd st etc al ed eds sp spp
    sq""".split()
)
_LETTERED = frozenset("vitamin type class grade group plan hepatitis appendix part war".split())
_PRONOUNS = frozenset("i it he she they we you this there".split())
# Capitalised, these rarely stand anywhere but at the start of a sentence.
OPENERS = frozenset(
    """The A An This That These Those There It Its He She They We I You His Her Their Our My Your
    In On At By For From With As After Before During Since Until If Unless When While Although
    Though But And Or So Yet However Then Thus Some Many Most Each All Both One What Who Why How
    Where Please Do Meanwhile According Despite Because Such Other No Nobody None Nothing Everyone
    Mr Mrs Ms""".split()
)
_UNFINISHED = AUXILIARIES | DETERMINERS | PREPOSITIONS | {"and", "or", "but", "that", "which"}

# Quotes, emphasis and citations. Tokenised text sets its closing marks off with a space.
_CLOSERS = r"""(?:["'”’»)\]*_]|\[[\w ,–-]{1,20}\]| (?:''|[)\]])(?=\s))*+"""
_FOOTNOTE = r"(?:(?<=[a-z]{2}\.)\d{1,2}(?:[,–-]\d{1,2})*)?"
_STOP = re.compile(
    rf"(?<![.!?…])([.!?…]++)({_FOOTNOTE}{_CLOSERS})\s+(?=\S)|[。！？]++[」』”]*+\s*+(?=\S)"
)
_LAST_WORD = re.compile(r"(?:[^\W_]|(?<=\w)[.'’])*$")
_NEXT_WORD = re.compile(r"""["'“‘`(\[*_> ]{0,4}(\w*)""")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}|[^\W\d_]")
_NUMBER = re.compile(r"\w*\d\w*|[IVX]{2,}|[B-HJ-Z]")
_ITEM_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{1,4}")
BULLET = re.compile(
    r"(?:[•·‣◦]|(?:[*+–-]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]|\(?(?:[A-Z]|[IVX]{2,4})\)|\(\d{3}\))"
    r"[ \t\xa0])\s*"
)
_ITEM_END = re.compile(r"(?:[:—;]|; and|; or)$")
_OWN_LINE = re.compile(r"#{1,6} |\||(?:From|To|Cc|Date|Sent|Subject): ")
_QUOTE_MARKS = re.compile(r"(?:\s*>(?=[\s>]))*\s*")
_LINE_ENDS = "\n\r\x0b\x0c\x85\u2028"
_LINE_BREAK = f"(?>\r\n|[{_LINE_ENDS}])"
_LINE = re.compile(rf"(?s:.)[^{_LINE_ENDS}]*\s*")  # with the blank lines and indent after it
_PARAGRAPH_BREAK = re.compile(
    rf"(?<!\s)[^\S\r\n]*+(?:\u2029|{_LINE_BREAK}(?:[^\S\r\n]|>)*+{_LINE_BREAK})\s*+"
)
_LOOK_BACK = 200  # characters
_SHORT_WORD = 4  # letters; such a word may be an abbreviation that no list has
_SHORT_LINE = 0.6  # share of its paragraph's width below which a line was not wrapped
_NARROWEST_WRAP = 32  # characters


def sentence_starts(text: str) -> list[int]:
    """Character offsets at which a sentence starts, the first sentence apart."""
    starts = {stop.end() for stop in _STOP.finditer(text) if _ends_sentence(text, stop)}
    offset = 0
    for gap in _PARAGRAPH_BREAK.finditer(text + "\n\n"):
        starts.update(offset + start for start in _line_starts(text[offset : gap.start()]))
        offset = gap.end()
        starts.add(offset)
    first = len(text) - len(text.lstrip())
    return sorted(start for start in starts if first < start < len(text))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    marks, closers = stop.groups()
    if marks is None:
        return True
    if text[stop.end()] in ",;:.":
        return False
    before = text[max(0, stop.start() - _LOOK_BACK) : stop.start()].removesuffix(" ")
    word = _group(_LAST_WORD.search(before[-20:]), 0)
    next_word = _group(_NEXT_WORD.match(text, stop.end()), 1)
    is_ellipsis = (before[-1:] + marks).endswith(("..", "…"))
    if next_word.islower() and (closers or is_ellipsis):
        return False  # a quotation or an ellipsis inside a sentence
    if marks != ".":
        return not (word.istitle() and next_word.islower())  # "Yahoo! said"
    if _INITIALS.fullmatch(word) and text.startswith(".", stop.end() + 1):
        return False
    return not _is_abbreviation(before.removesuffix(word), word, next_word)


def _group(match: re.Match[str] | None, group: int) -> str:
    return match[group] if match else ""


def _is_abbreviation(before: str, word: str, next_word: str) -> bool:
    """Whether the full stop after `word` belongs to it, and the sentence goes on."""
    lower, previous = word.lower(), "".join(before.split()[-1:])
    opens_line = not before.strip() or before.rstrip(" \t")[-1] in "\r\n"
    if _ITEM_NUMBER.fullmatch(word) and (opens_line or previous.endswith((":", ";"))):
        return previous not in _UNFINISHED  # else a sentence's last number was wrapped
    is_unit = word.islower() and word.isalpha() and previous[-1:].isdigit() and word != "v"
    if is_unit and next_word.istitle():
        return False
    if lower in _NEVER_LAST and not word.isupper():
        return True
    if lower in _TITLES and not word.islower():
        return word.istitle() or next_word not in OPENERS
    if lower in _BEFORE_NUMBERS and _NUMBER.fullmatch(next_word):
        return True
    if word in _ABBREVIATIONS or _INITIALS.fullmatch(word):
        is_label = previous.lower() in _LETTERED and next_word.istitle()
        return next_word not in OPENERS and not is_label
    if len(word) > _SHORT_WORD or not word.isalpha() or (before + word).islower():
        return False
    is_reference = word.istitle() and next_word[:1].isdigit()
    return is_reference or (next_word.islower() and next_word not in _PRONOUNS)


def _line_starts(paragraph: str) -> Iterator[int]:
    """The line starts that are a boundary."""
    lines = _LINE.findall(paragraph)
    texts = [line[len(_group(_QUOTE_MARKS.match(line), 0)) :].rstrip() for line in lines]
    width = max((len(text) for text in texts if " " in text), default=0)
    offset = 0
    for line, (text, rest) in zip(lines, pairwise(texts), strict=False):
        offset += len(line)
        if text and rest and _is_deliberate_break(text, rest, width):
            yield offset


def _is_deliberate_break(line: str, following: str, width: int) -> bool:
    """After a heading or before a list item, as opposed to a hard wrap."""
    if _OWN_LINE.match(line) or _OWN_LINE.match(following):
        return True
    next_word, last_word = following.split(maxsplit=1)[0], line.rsplit(maxsplit=1)[-1]
    is_short = len(line) + len(next_word) < max(_SHORT_LINE * width, _NARROWEST_WRAP)
    is_function_word = last_word.lower() in _UNFINISHED and last_word != "May"
    is_finished = not is_function_word and line[-1] not in ",-"
    if bullet := BULLET.match(following):
        is_capital = following[bullet.end() : bullet.end() + 1].isupper()
        is_in_list = BULLET.match(line) or line[-1] == "." or _ITEM_END.search(line[-5:])
        return bool(is_in_list or is_short or (is_finished and is_capital))
    if _ITEM_END.search(line[-5:]) and following[0].isupper():
        return True
    opens = next_word in OPENERS and next_word not in ("I", "Mr", "Mrs", "Ms", "No")
    return is_finished and line[-1] != "." and (opens or (is_short and following[0].isupper()))
