"""Score a pipeline on reference Docs, from their raw text through `nlp.pipe`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import minibatch

from ..corpus.docs import read_line_format_docs
from ..scoring.scorer import score_claims
from ..tuples import get_tuples


def read_references(nlp: Language, path: Path) -> list[Doc]:
    """A DocBin (`.spacy`), or labels in the line format."""
    if path.suffix == ".spacy":
        return list(DocBin().from_disk(path).get_docs(nlp.vocab))
    return list(read_line_format_docs(nlp, path))


def evaluate_pipeline(
    nlp: Language, references: Sequence[Doc], *, paragraph_size: int = 1
) -> dict[str, Any]:
    """With `paragraph_size`, that many references are joined into one text, so that the
    pipeline has to find the sentences. Scores for which there are no labels are left out."""
    extension = nlp.get_pipe("cte_argument").extension  # type: ignore[attr-defined]
    paragraphs = list(minibatch(references, paragraph_size))
    docs = list(nlp.pipe(" ".join(doc.text for doc in group) for group in paragraphs))
    predicted = []
    for doc, group in zip(docs, paragraphs, strict=True):
        tuples = get_tuples(doc, extension)
        for start, end in _extents(group):
            predicted.append([t.to_claim() for t in tuples if start <= t.anchor.start_char < end])
    scores = score_claims(zip(references, predicted, strict=True))
    if paragraph_size == 1 and any(doc.has_annotation("DEP") for doc in references):
        examples = list(map(Example, docs, references))
        parser: Any = nlp.get_pipe("parser")
        scores |= parser.score(examples) | Scorer.score_tokenization(examples)
        del scores["dep_las_per_type"]
    return {name: value for name, value in scores.items() if value is not None}


def _extents(docs: Iterable[Doc]) -> Iterator[tuple[int, int]]:
    return pairwise(accumulate((len(doc.text) + 1 for doc in docs), initial=0))
