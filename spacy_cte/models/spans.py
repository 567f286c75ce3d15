"""What the encoder sees at once: one sentence, in overlapping windows if it is long."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise

import numpy
from spacy.attrs import IS_SPACE, SENT_START
from spacy.tokens import Doc, Span
from spacy.util import registry

SpanGetter = Callable[[Iterable[Doc]], list[list[Span]]]


def sentence_bounds(doc: Doc) -> list[tuple[int, int]]:
    """Each sentence's first token and its end, also where `doc.sents` would find none."""
    flags = doc.to_array(SENT_START).tolist()
    starts = [index for index, flag in enumerate(flags) if flag == 1 or not index]
    return list(pairwise([*starts, len(doc)]))


def sentence_words(doc: Doc) -> list[list[int]]:
    """The indices of each sentence's tokens, without whitespace and the `>` of quoted lines."""
    is_layout = doc.to_array(IS_SPACE).tolist()
    marks = _quote_marks(doc, is_layout) if any(is_layout) else []
    if len(marks) > 1:  # a single one is rather a "greater than" after a line break
        for index in marks:
            is_layout[index] = True
    sentences = ([i for i in range(*bounds) if not is_layout[i]] for bounds in sentence_bounds(doc))
    return [words for words in sentences if words]


def _quote_marks(doc: Doc, is_space: list[int]) -> list[int]:
    firsts = (index for index, flag in enumerate([True, *is_space[:-1]]) if flag)
    return [index for index in firsts if doc[index].text_with_ws == "> "]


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
    starts = [words[0] for words in sentence_words(doc)]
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
