"""The frozen table of word-piece vectors from which a base's node vectors are computed.

It is separate from the trained encoders, so that retraining leaves every base valid.
"""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

import numpy

from .names import name_words

WIDTH = 128
DATA = Path(__file__).parent / "data"
VECTORS_FILE, PIECES_FILE, ORDINARY_FILE = "vectors.npy", "pieces.txt", "ordinary_words.txt"
UNKNOWN_PIECE = "[UNK]"

_MAX_WORDS = 64  # of a text; a description may be a whole abstract
_CACHED_WORDS = 2**15  # about 25 MB


class StaticTable:
    def __init__(self) -> None:
        from tokenizers.models import WordPiece

        pieces = (DATA / PIECES_FILE).read_text(encoding="utf-8").split()
        self.vectors = numpy.load(DATA / VECTORS_FILE)
        content = " ".join(pieces).encode() + self.vectors.tobytes()
        self.fingerprint = hashlib.sha256(content).hexdigest()[:16]
        self._splitter = WordPiece({p: i for i, p in enumerate(pieces)}, unk_token=UNKNOWN_PIECE)
        self.word_vector = lru_cache(_CACHED_WORDS)(self._word_vector)

    def embed(self, texts: Sequence[str]) -> numpy.ndarray:
        """(n_texts, WIDTH): unit vectors, or zeros for a text without a known piece."""
        # The empty word keeps a text without words from being an empty segment.
        words = [["", *name_words(text.lower())[:_MAX_WORDS]] for text in texts]
        starts = numpy.cumsum([0, *map(len, words)])[:-1]
        return unit_rows(numpy.add.reduceat(self._rows(chain.from_iterable(words)), starts))

    def cosines(self, words: Iterable[str], packed: list[bytes]) -> list[float]:
        """Between one text, as lower-case words, and the bytes of each quantized vector."""
        text = self._rows(words).sum(axis=0)
        length = float(text @ text) ** 0.5 or 1.0
        return [dot / length for dot in (unpack_vectors(packed) @ text).tolist()]

    def _rows(self, words: Iterable[str]) -> numpy.ndarray:
        rows = b"".join(map(self.word_vector, words))
        return numpy.frombuffer(rows, dtype="float32").reshape(-1, WIDTH)

    def _word_vector(self, word: str) -> bytes:
        """Bytes, since joining them is many times faster than stacking arrays."""
        rows = self.vectors[[piece.id for piece in self._splitter.tokenize(word)]]
        # A word in many pieces is rare, but should not outweigh the rest of its text.
        return (rows.sum(axis=0, dtype="float32") / max(1, len(rows)) ** 0.5).tobytes()


@cache
def load_table() -> StaticTable:
    return StaticTable()


@cache
def ordinary_words() -> frozenset[str]:
    """English words that are written in lower case more often than with a capital."""
    return frozenset((DATA / ORDINARY_FILE).read_text(encoding="utf-8").split())


def unit_rows(vectors: numpy.ndarray) -> numpy.ndarray:
    vectors = vectors.astype("float32", copy=False)
    return vectors / numpy.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12)


def quantize(vectors: numpy.ndarray) -> numpy.ndarray:
    """Each row scaled to fill int8; `unpack_vectors` undoes it."""
    return numpy.rint(127 * vectors / (abs(vectors).max(-1, keepdims=True) + 1e-12)).astype("int8")


def unpack_vectors(packed: list[bytes]) -> numpy.ndarray:
    """(n, WIDTH) unit vectors from the bytes of n quantized ones."""
    return unit_rows(numpy.frombuffer(b"".join(packed), dtype="int8").reshape(-1, WIDTH))
