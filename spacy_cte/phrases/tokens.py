"""A corpus as one array of word ids."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy
import spacy

from ..boundaries import sentence_starts
from .lexicon import fold, phrase_key

MAX_TOKENS = 30_000_000
BREAK = 0  # the id that stands before and after every sentence
_MAX_CHUNK = 100  # characters; longer runs without a space are data, and slow to tokenize
_DASH = re.compile(r"-+")


@dataclass(frozen=True)
class Tokens:
    words: list[str]  # folded, by id
    ids: numpy.ndarray  # (n_tokens,)
    is_capitalised: numpy.ndarray  # (n_tokens,)

    def word_test(self, test: Callable[[str], object]) -> numpy.ndarray:
        """(n_words,): whether each word passes."""
        return numpy.array([bool(test(word)) for word in self.words])

    def word_counts(self) -> numpy.ndarray:
        return numpy.bincount(self.ids, minlength=len(self.words))


def split_sentences(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        for start, end in pairwise([0, *sentence_starts(text), len(text)]):
            yield text[start:end]


def name_keys(names: Iterable[str]) -> set[str]:
    """Names as the lexicon would spell them."""
    tokenizer = spacy.blank("en").tokenizer
    return {phrase_key(tokenizer(name)) for name in names}


def tokenize(sentences: Iterable[str]) -> Tokens:
    tokenizer = spacy.blank("en").tokenizer
    ids = {"": BREAK}
    # spaCy's own cache stops growing, so most of a large corpus would be tokenized again.
    seen: dict[str, list[int]] = {}

    def encode(chunk: str) -> list[int]:
        """Twice each word's id, plus one if it is capitalised."""
        if len(chunk) > _MAX_CHUNK or _DASH.fullmatch(chunk):
            return [BREAK]
        texts = [token.text for token in tokenizer(chunk)]
        seen[chunk] = [2 * ids.setdefault(fold(t), len(ids)) + t[0].isupper() for t in texts]
        return seen[chunk]

    codes = array("i", [BREAK])
    for sentence in sentences:
        for chunk in sentence.split():
            codes.extend(seen.get(chunk) or encode(chunk))
        codes.append(BREAK)
        if len(codes) > MAX_TOKENS:
            raise ValueError(f"The text has over {MAX_TOKENS:,} tokens. Mine a sample of it.")
    word_ids, capitals = numpy.divmod(numpy.asarray(codes), 2)
    return Tokens(list(ids), word_ids, capitals.astype(bool))
