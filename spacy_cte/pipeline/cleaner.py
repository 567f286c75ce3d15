"""Frees what only the networks needed, or every Doc would keep its tensors."""

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ..knowledge.graph import GRAPHS_EXTENSION


@Language.component("cte_cleaner")
def drop_tensors(doc: Doc) -> Doc:
    # spaCy's `doc_cleaner` sets None, on which `Span.as_doc` and `token.vector` fail.
    doc.tensor = numpy.zeros((0,), dtype="float32")
    for extension in ("trf_data", GRAPHS_EXTENSION):
        doc.user_data.pop(("._.", extension, None, None), None)  # type: ignore[call-overload]
    return doc
