"""Finding the spans of a text that a base has a name for.

Only the tokens' text is read, so a parse or sentence boundaries change nothing.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc, Token

from .demonyms import PLACE_OF
from .names import NameKind, name_key, name_words
from .store import Match, Store
from .table import ordinary_words

_CALENDAR = frozenset(
    """january february march april may june july august september october november december jan
    feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday
    sunday am pm ad bc bce ce""".split()
)
_TITLES = frozenset(
    """mr mrs ms miss dr prof professor sir dame president minister chancellor secretary senator
    sen governor gov mayor gen judge justice captain coach ceo chairman director
    inc ltd corp jr sr""".split()
)
_JOINERS = frozenset("- – & / ' ’ . , : !".split())  # punctuation that a name may hold
_OPENERS = frozenset(""". ! ? : ; " “ ‘ ' `` ( [ - – — • * … ...""".split())
_POSSESSIVES = frozenset({"'s", "’s"})
_PARTICLES = frozenset("of the - & de du del la von van der".split())  # within longer names
_BEFORE_PLACE = frozenset("in at from near of since by until".split())
_AFTER_LANGUAGE = frozenset("language languages word words translation speaking dialect".split())


class Word(NamedTuple):
    text: str
    key: str  # empty for punctuation
    is_capital: bool
    is_ordinary: bool
    is_function: bool  # a stop word, a date or a title: never a name alone

    @property
    def is_name_part(self) -> bool:
        return self.is_capital and not self.is_function

    @property
    def is_year(self) -> bool:
        return len(self.text) == 4 and self.text.isdigit()

    @property
    def is_initial(self) -> bool:
        return self.is_capital and self.text[1:] == "."


class Mention(NamedTuple):
    start: int  # in words, which are the tokens other than spaces within a paragraph
    end: int
    text: str
    key: str
    matches: tuple[Match, ...]


@lru_cache(2**15)
def _word(text: str) -> Word:
    key = name_key(text)
    is_acronym = key in ("us", "who") and text.isupper()
    is_function = (key in STOP_WORDS and not is_acronym) or key in _CALENDAR or key in _TITLES
    is_function = is_function or len(key) < 2 or key.replace(" ", "").isdigit()
    return Word(text, key, text != text.lower(), key in ordinary_words(), is_function)


class Text:
    """The words of a Doc. One empty word at the end also stands before the first, as index -1."""

    def __init__(self, doc: Doc) -> None:
        self.tokens: list[Token] = []
        self.words: list[Word] = []
        self._spelled: list[str] = []  # each word with the space after it
        for token in doc:
            text = token.text
            # A single line break may be a hard wrap; two end a paragraph.
            if not text.isspace() or text.count("\n") > 1:
                self.tokens.append(token)
                self.words.append(_word(text))
                self._spelled.append(text + token.whitespace_)
            elif self._spelled:
                self._spelled[-1] += " "
        self.words.append(_word(""))

    def between(self, start: int, end: int) -> str:
        """Joined from strings, which is several times as fast as `Span.text`."""
        return " ".join("".join(self._spelled[start:end]).split())

    def starts_as_name(self, i: int) -> bool:
        """With a capital, or with a number before one."""
        word = self.words[i]
        return word.is_capital or (word.key[:1].isdigit() and self.words[i + 1].is_capital)

    def opens_sentence(self, i: int) -> bool:
        before = self.words[i - 1].text
        return before in _OPENERS or not before.strip()

    def is_name_word(self, i: int) -> bool:
        """Capitalised, and not merely because it opens a sentence."""
        word = self.words[i]
        return word.is_name_part and not (word.is_ordinary and self.opens_sentence(i))

    def continues(self, start: int, end: int) -> tuple[bool, bool]:
        """Whether a longer name goes on to the left, and to the right, of a span."""
        words, left, right = self.words, start - 1, end
        while words[left].text in _PARTICLES and left > max(-1, start - 3):
            left -= 1
        while words[right].text in _PARTICLES and right < end + 2:
            right += 1
        # "Award for Best Album", but not "Paris for Ada"
        left -= words[left].text == "for" and words[start].is_ordinary
        right += words[right].text == "for" and words[right + 1].is_ordinary
        # "the 1983 Baltimore mayoral election"
        is_event = (
            words[start - 1].is_year
            and words[start - 2].key not in _BEFORE_PLACE
            and not words[end].is_function
        )
        goes_left = self.is_name_word(left) or words[start - 1].is_initial or is_event
        return goes_left, words[right].is_name_part or words[end].is_initial

    def follows_preposition(self, i: int) -> bool:
        """Or a comma after a name, as in "Dayton, Ohio"."""
        before = self.words[i - 1]
        return before.key in _BEFORE_PLACE or (before.text == "," and self.words[i - 2].is_capital)

    def abbreviates(self, i: int) -> bool:
        """As in "Norvex Credit Agency (NCA)", where the text gives the letters their meaning."""
        words = self.words
        return words[i].text.isupper() and words[i - 1].text == "(" and words[i - 2].is_capital

    def is_adjective(self, end: int) -> bool:
        """Before a noun, as in "a German actor", but not in "speaks German" or "German word"."""
        after = self.words[end + 1] if self.words[end].text in ("-", "and") else self.words[end]
        is_noun = not after.is_function or after.key in _TITLES
        return is_noun and after.key not in _AFTER_LANGUAGE


def find_mentions(text: Text, store: Store, *, max_words: int, names_only: bool) -> list[Mention]:
    """The longest names from left to right, without overlaps."""
    mentions: list[Mention] = []
    for start in possible_starts(text, names_only):
        if mentions and start < mentions[-1].end:
            continue
        for end in reversed(list(possible_ends(text, start, max_words))):
            if mention := _look_up(text, store, start, end, names_only):
                mentions.append(mention)
                break
    return mentions


def possible_starts(text: Text, names_only: bool) -> Iterator[int]:
    for start, word in enumerate(text.words):
        is_plain = word.is_function or (names_only and word.is_ordinary)
        if word.key and (not is_plain or text.starts_as_name(start)):
            yield start


def possible_ends(text: Text, start: int, max_words: int) -> Iterator[int]:
    n_words, has_content = 0, False
    for i in range(start, min(start + 2 * max_words, len(text.tokens))):
        word = text.words[i]
        n_words += bool(word.key) and word.text not in _POSSESSIVES
        if n_words > max_words or not (word.key or word.text in _JOINERS):
            return
        has_content = has_content or not word.is_function
        may_end = not word.is_function or word.is_capital or word.key[:1].isdigit()
        if has_content and (may_end or word.text in _POSSESSIVES):
            yield i + 1


def _look_up(text: Text, store: Store, start: int, end: int, names_only: bool) -> Mention | None:
    spelling, words = text.between(start, end), text.words[start:end]
    is_lower = spelling == spelling.lower()
    if is_lower and names_only and len(words) == 1:
        return None
    key = name_key(spelling)
    if key in PLACE_OF and not is_lower and text.is_adjective(end):
        places = [m for m in store.matches(PLACE_OF[key]) if not m.node.is_person][:1]
        matches = tuple(Match(place.node, spelling, NameKind.LABEL) for place in places)
    else:
        matches = store.matches(key)
    if not matches:
        return None
    marks = {word.text for word in words} & set(",.:!")
    # "The Times" needs its first word; "the United States" and "President Obama" do not.
    has_prefix = words[0].key == "the" or words[0].key in _TITLES
    matches = tuple(
        match
        for match in matches
        if all(mark in match.name for mark in marks)
        and not (has_prefix and match.kind != NameKind.LABEL)
        and not (names_only and match.node.label.islower() and (is_lower or match.name.islower()))
        and not (is_lower and match.kind >= NameKind.SURNAME)
    )
    return Mention(start, end, spelling, key, matches) if matches else None


def is_spelled_alike(first: str, second: str) -> bool:
    """Same case, whatever the accents and punctuation."""
    return first == second or name_words(first) == name_words(second)
