"""The paper's phrase feature: a second encoder pass over text with inserted phrase tags."""

from collections.abc import Callable
from typing import Any

import numpy
from spacy.attrs import SENT_START
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from .heads import FeatureLayer, initialize_sublayer, split_by_doc
from .side_inputs import span_numbers

_OPEN, _CLOSE = "<PHRASE>", "</PHRASE>"


@registry.architectures("spacy_cte.TaggedPhrases.v1")
def build_tagged_phrases(encoder: FeatureLayer, spans_key: str = "phrases") -> FeatureLayer:
    """For each word the mean over its phrase and the two tags, or zeros (equation 5)."""
    attrs = {"spans_key": spans_key}
    return Model(
        "tagged_phrases", _forward, init=initialize_sublayer, layers=[encoder], attrs=attrs
    )


def insert_tags(doc: Doc, key: str) -> Doc:
    """A copy with a tag on both sides of each phrase, and the tagged phrases under `key`."""
    phrases = doc.spans.get(key, ())
    firsts, lasts = {span.start for span in phrases}, {span.end - 1 for span in phrases}
    words: list[str] = []
    opens_sentence, bounds = [], []
    for token, start in zip(doc, doc.to_array(SENT_START).tolist(), strict=True):
        tagged = [_OPEN] * (token.i in firsts) + [token.text] + [_CLOSE] * (token.i in lasts)
        bounds += [len(words)] * (token.i in firsts)
        words += tagged
        bounds += [len(words)] * (token.i in lasts)
        opens_sentence += [start == 1] + [False] * (len(tagged) - 1)
    copy = Doc(doc.vocab, words=words, sent_starts=opens_sentence)  # type: ignore[arg-type]
    copy.spans[key] = [copy[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True)]
    return copy


def _forward(model: FeatureLayer, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    key = model.attrs["spans_key"]
    ops: Any = model.ops
    tagged = [insert_tags(doc, key) for doc in docs]
    encoded, backprop_encoder = model.layers[0](tagged, is_train)
    vectors = ops.xp.concatenate([array for array in encoded if len(array)])
    # Number -1 is "no phrase", and picks a last row that is scaled to zero.
    sources, targets = span_numbers(tagged, key), span_numbers(docs, key)
    sizes = numpy.bincount(sources[sources >= 0])
    scale = ops.asarray2f(numpy.append(1 / sizes, 0)[:, None])

    def spread(values: Any, owners: numpy.ndarray, readers: numpy.ndarray) -> Any:
        sums = ops.alloc2f(len(scale), values.shape[1])
        ops.xp.add.at(sums, ops.asarray1i(owners), values)
        return (sums * scale)[readers]

    def backprop(d_outputs: list[Any]) -> Any:
        d_vectors = spread(ops.xp.concatenate(d_outputs), targets, sources)
        return backprop_encoder(split_by_doc(d_vectors, tagged))

    return split_by_doc(spread(vectors, sources, targets), docs), backprop
