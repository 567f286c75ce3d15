"""The reader and batcher that mix several corpora in one training stage."""

import gc
import random
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import minibatch, registry

from ..models.spans import sentence_words
from ..tuples import Field, get_tuples

_PIECE = re.compile(r"[a-zA-Z]{1,10}|\d{1,3}|\S")


@registry.readers("spacy_cte.Mixture.v1")
def make_mixture(
    folder: Path,
    shares: dict[str, float],
    cues: dict[str, list[str]] | None = None,
    parsed_only: bool = False,
) -> Callable[[Language], Iterator[Example]]:
    """Reads `<name>.spacy` for each name. A share of 2 is a corpus twice; 0.1, its first tenth.

    A corpus loses the Docs in which a further argument opens with one of its `cues`.
    """
    return partial(
        _read_mixture, folder=Path(folder), shares=shares, cues=cues or {}, parsed_only=parsed_only
    )


def _read_mixture(
    nlp: Language,
    folder: Path,
    shares: dict[str, float],
    cues: dict[str, list[str]],
    parsed_only: bool,
) -> Iterator[Example]:
    for name, share in shares.items():
        if not share:
            continue
        stored = DocBin().from_disk(folder / f"{name}.spacy")
        source: Iterable[Doc] = stored.get_docs(nlp.vocab)
        size = len(stored)
        if parsed_only:
            source = [doc for doc in source if doc.has_annotation("DEP")]
            size = len(source)
        wanted = round(share * size)
        docs = islice(source, wanted)
        kept = (doc for doc in docs if name not in cues or not _has_cue(doc, cues[name]))
        examples = [Example(_unannotated(nlp, doc), doc) for doc in kept]
        yield from islice(cycle(examples), wanted)


def opening_word(field: Field) -> str:
    return field.spans[0][0].lower_


def _has_cue(doc: Doc, cues: list[str]) -> bool:
    return any(opening_word(field) in cues for item in get_tuples(doc) for field in item.arguments)


def _unannotated(nlp: Language, reference: Doc) -> Doc:
    """The text with the reference's sentences, so that no gold tuple or tree is cut in two."""
    doc = nlp.make_doc(reference.text)
    if reference.has_annotation("SENT_START"):
        starts = {sentence.start_char for sentence in reference.sents}
        for token in doc:
            token.is_sent_start = token.idx in starts
    return doc


@registry.batchers("spacy_cte.batch_by_sentence_length.v1")
def make_batcher(
    size: int, buffer: int = 4096
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Shuffled batches of about `size` word pieces, each of sentences of like length.

    Treebank sentences get batches of their own, so that the parser skips the others.
    """
    return partial(_batch, size=size, buffer=buffer)


def _batch(examples: Iterable[Example], size: int, buffer: int) -> Iterator[list[Example]]:
    gc.freeze()  # or the collector walks the whole corpus every few steps
    for pool in minibatch(examples, buffer):
        batches: list[list[Example]] = []
        n_sentences, last_kind = 0, None
        measured = ((e.reference.has_annotation("DEP"), _lengths(e.predicted), e) for e in pool)
        for kind, lengths, example in sorted(measured, key=lambda m: (m[0], max(m[1]))):
            n_sentences += len(lengths)
            if kind != last_kind or n_sentences * max(lengths) > size:
                batches.append([])
                n_sentences, last_kind = len(lengths), kind
            batches[-1].append(example)
        random.shuffle(batches)
        yield from batches


def _lengths(doc: Doc) -> list[int]:
    """Each sentence's word pieces, roughly: one URL in a batch would pad all the rest."""
    spans = (doc[words[0] : words[-1] + 1] for words in sentence_words(doc))
    return [len(_PIECE.findall(span.text)) for span in spans] or [0]
