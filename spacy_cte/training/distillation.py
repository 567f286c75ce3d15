"""A teacher's tuples and parses for raw sentences, as training data for a smaller pipeline."""

from collections.abc import Iterator, Sequence

from spacy.attrs import DEP, HEAD
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..annotation import Annotation, set_annotation
from ..corpus.docs import mark_sentences
from ..tuples import get_tuples, set_tuples, to_draft

_PARSED_EVERY = 3  # a parse makes a training step dearer, and the parser needs fewer examples
_SORTED_TEXTS = 1024


def label_with_teacher(teacher: Language, texts: Sequence[str]) -> Iterator[Doc]:
    """Reference Docs. Any long prefix is a fair sample of the texts."""
    extension = teacher.get_pipe("cte_argument").extension  # type: ignore[attr-defined]
    by_length = (text for part in minibatch(texts, _SORTED_TEXTS) for text in sorted(part, key=len))
    docs = teacher.pipe(
        (mark_sentences(teacher.make_doc(text)) for text in by_length), batch_size=32
    )
    for number, doc in enumerate(tqdm(docs, total=len(texts), disable=None)):
        reference = mark_sentences(teacher.make_doc(doc.text))
        if number % _PARSED_EVERY == 0:
            reference.from_array([HEAD, DEP], doc.to_array([HEAD, DEP]))
        set_tuples(reference, map(to_draft, get_tuples(doc, extension)))
        set_annotation(reference, Annotation())
        yield reference
