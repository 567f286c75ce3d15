"""A labelled sentence as other writers would type it, with the same tuples."""

from random import Random
from typing import Literal

from spacy.tokens import Doc, Token

from ..annotation import Annotation, set_annotation
from ..tuples import get_tuples, set_tuples, to_draft
from .docs import mark_sentences

Style = Literal["lower_case", "upper_case", "curly_quotes", "no_stop"]
# The share of training sentences that is typed in each style.
STYLES: dict[Style, float] = {
    "lower_case": 0.06,
    "upper_case": 0.015,
    "curly_quotes": 0.2,
    "no_stop": 0.08,
}


def vary_typing(doc: Doc, random: Random) -> Doc:
    return retype(doc, *(style for style, share in STYLES.items() if random.random() < share))


def retype(doc: Doc, *styles: Style) -> Doc:
    drafts = [to_draft(item) for item in get_tuples(doc)]
    tokens = list(doc)
    used = {token for draft in drafts for part in draft.parts for token in part.tokens}
    if "no_stop" in styles and len(doc) > 1 and doc[-1].text == "." and len(doc) - 1 not in used:
        del tokens[-1]
    words = [_curl(token) if "curly_quotes" in styles else token.text for token in tokens]
    if "lower_case" in styles:
        words = [word.lower() for word in words]
    elif "upper_case" in styles:
        words = [word.upper() for word in words]
    retyped = Doc(doc.vocab, words=words, spaces=[bool(token.whitespace_) for token in tokens])
    set_tuples(retyped, drafts)
    set_annotation(retyped, Annotation())
    return mark_sentences(retyped)


def _curl(token: Token) -> str:
    before = token.doc[token.i - 1].text_with_ws[-1] if token.i else " "
    if token.is_quote and (before.isspace() or before in "(["):
        return token.text.replace('"', "“").replace("'", "‘")
    return token.text.replace('"', "”").replace("'", "’")
