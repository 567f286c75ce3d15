"""Which phrases name the same thing in every document."""

_PRONOUNS = frozenset("i me we us you he him she her it they them".split())


def is_pronoun(text: str) -> bool:
    return text.lower() in _PRONOUNS and text not in ("US", "IT")


def is_full_name(text: str) -> bool:
    return len(text.split()) > 1 and text.istitle()
