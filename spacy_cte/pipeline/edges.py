"""The edges of a field: no stray punctuation, and no half of a pair of brackets."""

import re
from itertools import chain

from spacy.tokens import Doc

_EDGE_PUNCTUATION = frozenset([",", ";", ":", ".", "!", "?", "-", "--", "–", "—"])
_PAIRS = {"(": ")", "[": "]", "“": "”", "‘": "’", '"': '"', "``": "''"}
_PAIRED = re.compile(f"[{re.escape(''.join(chain(*_PAIRS.items())))}]")


def trim(doc: Doc, tokens: list[int]) -> list[int]:
    """Take off stray punctuation, and close or open a bracket that a field cuts through."""
    while tokens and doc[tokens[0]].text in _EDGE_PUNCTUATION and not _is_sign(doc, tokens[0]):
        tokens = tokens[1:]
    while tokens and doc[tokens[-1]].text in _EDGE_PUNCTUATION:
        tokens = tokens[:-1]
    texts = [doc[i].text for i in tokens]
    for opener, closer in _PAIRS.items() if _PAIRED.search("".join(texts)) else ():
        if not (_count(texts, opener) or closer in texts):
            continue
        surplus = (
            texts.count(opener) % 2
            if opener == closer
            else _count(texts, opener) - _count(texts, closer)
        )
        if surplus > 0 and texts[0] == opener:
            return trim(doc, tokens[1:])
        if surplus and texts[-1] in (opener, closer) and closer != "’":
            return trim(doc, tokens[:-1])
        if surplus > 0 and tokens[-1] + 1 < len(doc) and doc[tokens[-1] + 1].text == closer:
            return [*tokens, tokens[-1] + 1]
    return tokens


def _count(texts: list[str], mark: str) -> int:
    """A bracket also counts inside a token; a quotation mark there is an apostrophe."""
    return "".join(texts).count(mark) if mark in "()[]" else texts.count(mark)


def _is_sign(doc: Doc, index: int) -> bool:
    """The minus of `–4 °C`, which the tokenizer splits off."""
    token = doc[index]
    return (
        token.text in "-–"
        and not token.whitespace_
        and doc[index + 1 : index + 2].text[:1].isdigit()
    )
