"""How names are compared, in a base and in a text."""

import re
import unicodedata
from enum import IntEnum

MAX_WORDS = 5  # of a name in a text, by default

_WORD = re.compile(r"[^\W_]+[+#]*")  # C++ and C# are not C
_DROPPED = re.compile(r"[\u0300-\u036f]|(?<=\b[^\W\d])\.(?=[^\W\d]\b)")  # accents; U.S. is US
_QUALIFIER = re.compile(r" \([^()]*\)$")


class NameKind(IntEnum):
    LABEL = 0
    ALIAS = 1
    SURNAME = 2
    GIVEN_NAME = 3

    def weight(self, popularity: int) -> float:
        """In proportion to the prior probability that a name of this kind means the entity."""
        return (1 + popularity) / (1 + self) ** 2


def name_words(name: str) -> list[str]:
    """The words of a name, without accents and punctuation."""
    if "." in name or not name.isascii():
        name = _DROPPED.sub("", unicodedata.normalize("NFKD", name))
    return _WORD.findall(name)


def name_key(name: str) -> str:
    """Equal for names that differ only in case, accents, punctuation or spacing."""
    return " ".join(name_words(name)).casefold()


def without_qualifier(title: str) -> str:
    """The name in a title such as "Mercury (planet)"."""
    return _QUALIFIER.sub("", title)


def short_names(full_name: str) -> list[tuple[str, NameKind]]:
    """What a text may call a person after the first mention."""
    words = full_name.split()
    if not 2 <= len(words) <= 4 or "of" in words or "the" in words:
        return []
    ends = [(words[-1], NameKind.SURNAME), (words[0], NameKind.GIVEN_NAME)]
    return [(w, kind) for w, kind in ends if w[0].isupper() and not w.isupper() and "." not in w]
