"""`phrase_marker`: mined phrases and a user's terms, as spans."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import srsly
from spacy.attrs import IS_SPACE, LOWER, SENT_START
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..phrases.lexicon import fold, phrase_key, read_lexicon, read_terms
from ..phrases.segmentation import best_matches
from ..phrases.table import PhraseTable
from ..versions import refuse_newer

PHRASES_KEY = "phrases"
_FORMAT = 1
_FILE = "phrases.bin"


class PhraseMarker(Pipe):
    """Writes spans that neither overlap nor cross a sentence boundary, in the order of the text.

    Terms are placed first and labelled TERM; mined phrases, labelled PHRASE, fill the gaps.
    """

    def __init__(
        self,
        nlp: Language,
        name: str = "phrase_marker",
        *,
        spans_key: str = PHRASES_KEY,
        lexicon: str | Path | None = None,
        terms: list[str] | str | Path | None = None,
    ) -> None:
        self.name, self.spans_key = name, spans_key
        self._tokenizer = nlp.tokenizer
        self._has_own_lexicon = lexicon is not None
        self.phrases = PhraseTable() if lexicon is None else _load_table(Path(lexicon))
        self._terms = PhraseTable()
        # Only these are saved, so that changing the `terms` setting takes its old terms away.
        self._added: set[str] = set()
        if isinstance(terms, str | Path):
            terms = read_terms(Path(terms))
        self._index_terms(self._term_keys(terms or ()))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        lexicon: Path | None = None,
    ) -> None:
        """Take in the lexicon that is saved with the pipeline."""
        if lexicon is not None and not self._has_own_lexicon:
            self.phrases = _load_table(Path(lexicon))

    def add_terms(self, terms: Iterable[str]) -> None:
        """Mark these too, in any case and before any mined phrase. They are saved."""
        if isinstance(terms, str):
            raise ValueError(f"{self.name}: add_terms takes a list, such as [{terms!r}].")
        keys = self._term_keys(terms)
        self._added |= keys
        self._index_terms(keys)

    def __call__(self, doc: Doc) -> Doc:
        spans = []
        for positions, words in _sentences(doc):
            found = []
            for label, table in (("TERM", self._terms), ("PHRASE", self.phrases)):
                if table.gains and (matches := sorted(table.find(words))):
                    ends, starts, gains = zip(*matches, strict=True)
                    for index in best_matches(starts, ends, gains):
                        start, end = starts[index], ends[index]
                        found.append((positions[start], positions[end - 1] + 1, label))
                        words[start:end] = [""] * (end - start)  # taken
            spans += [Span(doc, start, end, label) for start, end, label in sorted(found)]
        doc.spans[self.spans_key] = spans
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        parts = {"lexicon": self.phrases.gains, "terms": sorted(self._added)}
        kept = {name: part for name, part in parts.items() if name not in exclude}
        return zlib.compress(srsly.msgpack_dumps({"format": _FORMAT, **kept}))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "PhraseMarker":
        try:
            saved = srsly.msgpack_loads(zlib.decompress(data))
        except zlib.error as error:
            raise ValueError(f"{self.name}: the saved phrases are damaged ({error}).") from None
        refuse_newer(f"{self.name}: the table of phrases", saved["format"], _FORMAT)
        parts = {name: part for name, part in saved.items() if name not in exclude}
        if "lexicon" in parts and not self._has_own_lexicon:
            self.phrases = PhraseTable(parts["lexicon"])
        self._added.update(parts.get("terms", ()))
        self._index_terms(self._added)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _FILE).write_bytes(self.to_bytes(exclude=exclude))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "PhraseMarker":
        return self.from_bytes(Path(path, _FILE).read_bytes(), exclude=exclude)

    def _term_keys(self, terms: Iterable[str]) -> set[str]:
        # The tokenizer depends on case: "Inc." is one token and "inc." two.
        spellings = {form for term in terms for form in (term, term.lower(), term.title())}
        return {phrase_key(self._tokenizer(form)) for form in spellings} - {""}

    def _index_terms(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._terms.add(key, len(key.split()) ** 2)  # so that a term beats its parts


def _load_table(path: Path) -> PhraseTable:
    table = PhraseTable()
    for phrase in read_lexicon(path):
        table.add(phrase.text, phrase.gain)
    return table


def _sentences(doc: Doc) -> Iterator[tuple[list[int], list[str]]]:
    """Each sentence's token indices and folded words, whitespace left out."""
    strings = doc.vocab.strings
    positions: list[int] = []
    words: list[str] = []
    rows = doc.to_array([LOWER, SENT_START, IS_SPACE]).tolist()
    for position, (lower, sent_start, is_space) in enumerate(rows):
        if sent_start == 1 and words:
            yield positions, words
            positions, words = [], []
        if not is_space:
            positions.append(position)
            words.append(fold(strings[lower]))
    yield positions, words


@Language.factory(
    "phrase_marker",
    assigns=["doc.spans"],
    default_config={"spans_key": PHRASES_KEY, "lexicon": None, "terms": None},
)
def make_phrase_marker(
    nlp: Language,
    name: str,
    spans_key: str,
    lexicon: str | Path | None,
    terms: list[str] | str | Path | None,
) -> PhraseMarker:
    return PhraseMarker(nlp, name, spans_key=spans_key, lexicon=lexicon, terms=terms)
