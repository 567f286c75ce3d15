"""What the encoder sees at once: one sentence, in overlapping windows if it is long."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise

import numpy
from spacy.attrs import IS_SPACE, ORTH, SENT_START, SPACY
from spacy.strings import StringStore
from spacy.tokens import Doc, Span
from spacy.util import registry

SpanGetter = Callable[[Iterable[Doc]], list[list[Span]]]
_QUOTE_MARK = StringStore().add(">")


def sentence_bounds(doc: Doc) -> list[tuple[int, int]]:
    """Each sentence's first token and its end, also where `doc.sents` would find none."""
    flags = doc.to_array(SENT_START).tolist()
    starts = [index for index, flag in enumerate(flags) if flag == 1 or not index]
    return list(pairwise([*starts, len(doc)]))


def sentence_words(doc: Doc) -> list[numpy.ndarray]:
    """The indices of each sentence's tokens, without whitespace and the `>` of quoted lines."""
    if not len(doc):
        return []
    starts, is_space, orth, has_space = doc.to_array([SENT_START, IS_SPACE, ORTH, SPACY]).T
    is_layout = is_space == 1
    is_mark = (orth == _QUOTE_MARK) & (has_space == 1) & numpy.append(True, is_layout[:-1])
    if is_mark.sum() > 1:  # a single one is rather a "greater than" after a line break
        is_layout |= is_mark
    words = numpy.flatnonzero(~is_layout)
    cuts = numpy.searchsorted(words, numpy.flatnonzero(starts == 1))
    return [sentence for sentence in numpy.split(words, cuts) if len(sentence)]


@registry.misc("spacy_cte.sentence_windows.v1")
def build_sentence_windows(max_bytes: int = 510) -> SpanGetter:
    """Windows are bounded in UTF-8 bytes, not words: no word piece is shorter than a byte,
    so a window of URLs or of another script cannot overflow the encoder and lose its end."""
    return partial(_sentence_windows, max_bytes=max_bytes)


def _sentence_windows(docs: Iterable[Doc], max_bytes: int) -> list[list[Span]]:
    # Whitespace is covered too: spacy-transformers gives no row to a token outside every span.
    return [
        [window for span in _sentences(doc) for window in _windows(span, max_bytes)] for doc in docs
    ]


def _sentences(doc: Doc) -> list[Span]:
    starts = [int(words[0]) for words in sentence_words(doc)]
    return [doc[a:b] for a, b in pairwise([0, *starts[1:], len(doc)]) if a < b]


def _windows(sentence: Span, max_bytes: int) -> Iterator[Span]:
    if len(sentence.text.encode()) <= max_bytes:
        yield sentence
        return
    ends = numpy.cumsum([0, *(len(token.text.strip().encode()) for token in sentence)])
    first = last = 0
    while last < len(sentence):
        last = max(first + 1, int(numpy.searchsorted(ends, ends[first] + max_bytes, "right")) - 1)
        yield sentence[first:last]
        first = last - (last - first) // 4
