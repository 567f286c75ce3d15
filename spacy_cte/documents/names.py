"""Which phrases name the same thing in every document."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

from spacy.lang.en.stop_words import STOP_WORDS

from ..knowledge.demonyms import PLACE_OF
from ..knowledge.names import name_key
from ..knowledge.table import ordinary_words

_PRONOUNS = frozenset(
    """i me we us you he him she her it they them this that these those here there who which one
    myself yourself himself herself itself ourselves themselves""".split()
)
_PARTICLES = frozenset(
    "of the and & for in on upon de da di du del der den la le van von bin ibn al el y".split()
)
_SURNAME_PARTICLES = frozenset("van von de da di du".split())
# These say nothing of who is meant, so "Dr Ada Byrne" is Ada Byrne.
_TITLES = frozenset(
    """mr mrs ms miss mx dr prof professor sir dame president minister chancellor
    senator sen governor gov mayor rep judge coach ceo chairman""".split()
)
# These may belong to a name, as in "General Motors".
_RANKS = frozenset(
    """general gen colonel col major captain capt lieutenant lt sergeant sgt admiral justice
    secretary director officer inspector detective lord lady father sister rev reverend""".split()
)
# Capitalised, they still mean another body in each document: "the Supreme Court".
_OFFICES = (_TITLES | _RANKS).union(
    """administration affairs agency agreement air appeal appeals army assembly attorney authority
    bank board cabinet central chair chief city commission committee commons company congress
    constitution constitutional council county court defence defense department deputy directors
    district education executive federal finance financial force foreign government group health
    high home house interior king ministry national navy office operating parliament party police
    prime queen representatives senate service state supreme treasury university vice""".split()
)
_CALENDAR = frozenset(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday""".split()
)
# Some are also surnames or ordinary words, but alone they nearly always mean the place or firm.
_WELL_KNOWN = frozenset(PLACE_OF.values()).union(
    """adelaide alabama alaska america arizona athens atlanta barcelona bergen berlin birmingham
    boston bristol britain cairo cambridge dallas denver dublin florida geneva georgia ghent glasgow
    hamburg holland houston indiana lagos leeds lima london lyon madrid manchester melbourne milan
    montana moscow naples nevada oxford paris porto rome sheffield sydney venice vienna warsaw york
    zurich apple bayer cisco honda nestle shell siemens toyota twitter""".split()
)
_QUANTIFIERS = frozenset(
    """a an this that these those my our your his her its their some any each every no both all
    many most several other another such""".split()
)
_WORD = re.compile(r"[^\W_]+(?:['’.-][^\W_]+)*|[^\w\s]")
_POSSESSIVE = re.compile(r"['’]s?$")
_NAME_WORD = re.compile(r"[^\W_][\w'’.&+#/-]*")


def is_pronoun(text: str) -> bool:
    return text.lower() in _PRONOUNS and text not in ("US", "IT", "WHO")


def without_titles(text: str) -> str:
    """Without a leading article or title: "the Irish Prime Minister Ada Byrne" is "Ada Byrne"."""
    words, start = text.split(), 0
    for position, key in enumerate(map(name_key, words[:-1]), 1):
        if key in _TITLES or (key == "the" and position == 1):
            start = position
        elif not (key in _OFFICES or key in PLACE_OF or key in ("us", "uk", "former")):
            break
    return " ".join(words[start:])


class Names:
    """Judges phrases by their form, and by how their own document uses the words.

    No other document has a say, so that adding one changes no verdict.
    """

    def __init__(self, sentences: Iterable[str] = (), places: Iterable[str] = ()) -> None:
        self._surnames: set[str] = set()
        self._places = set(places)
        for sentence in sentences:
            words = [word for word in _WORD.findall(sentence) if word != "."]
            for before, word in pairwise(words):
                if word[0].isupper() and _may_precede_surname(before):
                    self._surnames.add(_POSSESSIVE.sub("", word))

    def full_name(self, text: str) -> str | None:
        """The proper name that a phrase is, without article and title, or None."""
        name = without_titles(text)
        words = name.split()
        if not _has_form_of_name(words) or is_pronoun(name):
            return None
        keys = [name_key(word) for word in words if word not in _PARTICLES]
        if all(key in _OFFICES or key in _CALENDAR or key.isdigit() for key in keys):
            return None
        if keys[-1] in _TITLES:
            return None  # "the Irish President" is another person in another year
        has_title = name != text and name_key(text.split()[-len(words) - 1]) in _TITLES
        if (has_title and len(keys) == 1) or (len(keys) == 2 and keys[0] in _SURNAME_PARTICLES):
            return None  # "Mr Byrne", "Van Dijk"
        if len(keys) == 1:
            return name if self._stands_alone(name) else None
        if keys[0] in _RANKS and len(keys) == 2 and keys[1] in _personal_names():
            return None  # "Captain Byrne"
        # "Some Americans" owes a capital to its position.
        return None if keys[0] in _QUANTIFIERS else name

    def _stands_alone(self, word: str) -> bool:
        key = name_key(word)
        if word in ("US", "U.S.", "U.S", "UN", "WHO"):
            return True
        if key in _WELL_KNOWN:
            return word not in self._surnames or key not in _personal_names()
        if key in STOP_WORDS or key in ordinary_words() or len(key) < 2:
            return False
        if word in self._surnames or key in PLACE_OF or key.removesuffix("s") in PLACE_OF:
            return False
        return word in self._places or key not in _personal_names()


def _has_form_of_name(words: list[str]) -> bool:
    """Capitalised words, with particles and numbers between them: "Bank of Ghana", "Apollo 11"."""
    if not words or words[0].lower() == words[0] or words[-1] in _PARTICLES:
        return False
    if _POSSESSIVE.search(words[-1]) and len(words) == 1:
        return False
    parts = (word.rstrip(",") for word in words if word not in _PARTICLES)
    return all(_NAME_WORD.fullmatch(word) and not word.islower() for word in parts)


def _may_precede_surname(word: str) -> bool:
    """A title, an initial, or what could be a given name."""
    if not word.istitle():
        return False
    key = name_key(word)
    if key in _TITLES or key in _RANKS or len(key) == 1 and word != "A":
        return True
    is_ordinary = key in ordinary_words() and key not in _personal_names()
    return not (is_ordinary or key in STOP_WORDS or key in _CALENDAR or key in PLACE_OF)


@cache
def _personal_names() -> frozenset[str]:
    """Surnames and given names from the 1990 United States census (public domain)."""
    path = Path(__file__).parent / "data" / "personal_names.txt"
    return frozenset(path.read_text(encoding="utf-8").split())
