"""What the parser and the two stages share: batching, the loss, and the training step."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import set_dropout_rate

from ..models.heads import Arrays, Batch, Head
from .learning import LearningPipe
from .network_pipe import NetworkPipe

T = TypeVar("T")


def default_model(network: str) -> dict[str, Any]:
    """A head on spaCy's small CNN, so that a component trains without a `transformer`."""
    encoder = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "pretrained_vectors": None,
        "width": 96,
        "depth": 4,
        "embed_size": 2000,
        "window_size": 1,
        "maxout_pieces": 3,
        "subword_features": True,
    }
    return {
        "@architectures": "spacy_cte.Head.v1",
        "tok2vec": encoder,
        "features": {"@architectures": "spacy_cte.WordShape.v1"},
        "network": {"@architectures": network},
    }


def softmax(logits: numpy.ndarray) -> numpy.ndarray:
    exponentials = numpy.exp(logits - logits.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def partial_cross_entropy(
    logits: numpy.ndarray, allowed: numpy.ndarray
) -> tuple[float, numpy.ndarray]:
    """The loss and gradient of -log P(any allowed class).

    Allowing every class masks the loss; allowing some says what a corpus does know.
    """
    probabilities = softmax(logits)
    target = softmax(numpy.where(allowed, logits, -numpy.inf))
    mass = (probabilities * allowed).sum(axis=-1)
    return float(-numpy.log(numpy.maximum(mass, 1e-12)).sum()), probabilities - target


class HeadPipe(NetworkPipe, LearningPipe):
    """A network on the encoder's vectors, whose outputs are softmaxes over their last axis."""

    def __init__(self, vocab: Vocab, model: Head, name: str) -> None:
        self.vocab, self.model, self.name = vocab, model, name
        # Settings stay out of `cfg`: loading overwrites that, and would undo a user's overrides.
        self.cfg: dict[str, Any] = {}

    def make_targets(self, examples: Sequence[Example]) -> tuple[list[Batch], list[Arrays]]:
        """The network's calls for some examples, and the classes allowed in each output."""
        raise NotImplementedError

    def backpropagate(self, examples: list[Example], drop: float) -> float | None:
        docs = [example.predicted for example in examples]
        if not any(map(len, docs)):
            return None
        set_dropout_rate(self.model, drop)
        batches, targets = self.make_targets(examples)
        scores, backprop = self.model.begin_update((docs, batches))
        loss, gradients = self._loss(scores, targets)
        backprop(gradients)
        return loss

    def get_loss(self, examples: Iterable[Example], scores: list[Arrays]) -> tuple[float, Any]:
        """`scores` is the model's output for the calls that `make_targets` gives."""
        return self._loss(scores, self.make_targets(list(examples))[1])

    def output_loss(self, scores: Arrays, allowed: Arrays) -> tuple[float, Arrays]:
        losses, gradients = zip(*map(partial_cross_entropy, scores, allowed), strict=True)
        return sum(losses), gradients

    def _loss(self, scores: list[Arrays], targets: list[Arrays]) -> tuple[float, list[Arrays]]:
        results = list(map(self.output_loss, scores, targets))
        return sum(loss for loss, _ in results), [gradients for _, gradients in results]

    def _run(self, docs: list[Doc], batches: list[Batch]) -> list[Arrays]:
        return self.model.predict((docs, batches)) if batches else []

    def _pack(
        self, groups: Iterable[T], shape: Callable[[T], tuple[int, int]]
    ) -> Iterator[list[T]]:
        """As many groups to a call as the network takes, and at least one.

        `shape` gives a group's rows and their length; rows are padded to the longest.
        """
        limit = self.model.get_ref("network").attrs["batch_words"]
        packed: list[T] = []
        n_rows = longest = 0
        for group in groups:
            rows, length = shape(group)
            n_rows, longest = n_rows + rows, max(longest, length)
            if packed and n_rows * longest > limit:
                yield packed
                packed, n_rows, longest = [], rows, length
            packed.append(group)
        if packed:
            yield packed

    def _initialize_model(self, **sizes: int) -> None:
        network = self.model.get_ref("network")
        network.attrs["sizes"] = sizes
        self.model.initialize(X=([Doc(self.vocab, words=["word"])], []))
