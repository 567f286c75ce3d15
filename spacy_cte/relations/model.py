"""The Thinc model of `syntax_re`: windows in, logits out, from PyTorch or from ONNX Runtime."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

from spacy.util import minibatch, registry
from thinc.api import Model, Optimizer, PyTorchShim, Shim

from ..models.onnx import OnnxShim
from ..models.pytorch import require_train_extra
from .recipe import ENCODER, Architecture
from .schema import Outputs
from .weights import Weights
from .windows import Window, stack_windows

_TORCH_BATCH = 8  # windows

RelationModel = Model[Sequence[Window], Outputs]


@registry.architectures("spacy_cte.PairScorer.v1")
def build_pair_scorer(encoder: str = ENCODER) -> RelationModel:
    """All pairs of a sentence from one pass. `encoder` is read only to initialize."""
    return _wrap(encoder, "pairs")


@registry.architectures("spacy_cte.MarkerScorer.v1")
def build_marker_scorer(encoder: str = ENCODER) -> RelationModel:
    """One pass a pair, with four entity markers, as in Bassignana et al. (2023)."""
    return _wrap(encoder, "markers")


def _wrap(encoder: str, architecture: Architecture) -> RelationModel:
    attrs = {"encoder": encoder, "architecture": architecture}
    return Model("relations", _forward, shims=[RelationShim()], attrs=attrs)


def _forward(model: RelationModel, windows: Sequence[Window], is_train: bool) -> Any:
    return model.shims[0](windows, is_train)


class RelationShim(Shim):
    """Builds what it needs from the stored weights on first use.

    An int8 graph runs on ONNX Runtime, unless `prefers_torch` is set or it is trained.
    """

    _DERIVED = ("_graph", "_updater", "learner")

    def __init__(self) -> None:
        super().__init__(None)
        self.prefers_torch = False
        # None once the PyTorch network is newer than anything stored.
        self._stored: Weights | None = Weights()

    @property
    def weights(self) -> Weights:
        if self._stored:
            return self._stored
        from .checkpoints import store

        return Weights.of(store(self.learner))

    @property
    def has_weights(self) -> bool:
        return not (self._stored and self._stored.is_empty)

    @property
    def tokenizer(self) -> Any:
        return (self._stored or self.learner).tokenizer

    @cached_property
    def learner(self) -> Any:
        require_train_extra()
        from .checkpoints import restore

        return restore(self.weights)

    def load(self, weights: Weights | None) -> None:
        for name in self._DERIVED:
            self.__dict__.pop(name, None)
        self._stored = weights

    def adopt(self, learner: Any) -> None:
        self.load(None)
        self.learner = learner

    def export(self, sample: list[Window]) -> None:
        """Replace the weights by an int8 graph."""
        self.prefers_torch = False
        if not self._runs_graph:
            from .checkpoints import export

            self.load(Weights.of(export(self.learner, sample)))

    def score(self, windows: Iterable[Window]) -> Iterator[tuple[Window, Outputs]]:
        # Dynamic int8 takes its ranges from the whole input, so there a window runs alone.
        for batch in minibatch(windows, 1 if self._runs_graph else _TORCH_BATCH):
            (pairs, tags), _ = self(batch, False)
            yield from zip(batch, zip(pairs, tags, strict=True), strict=True)

    def __call__(self, inputs: Sequence[Window], is_train: bool) -> tuple[Any, Callable]:
        if not is_train and self._runs_graph:
            return self._graph(stack_windows(inputs), False)
        if is_train and self._stored:
            self.adopt(self.learner)
        return self.learner.forward(inputs, is_train)

    def finish_update(self, optimizer: Optimizer) -> None:
        if not self._stored:
            self._updater.finish_update(optimizer)

    def to_device(self, device_type: str, device_id: int) -> None:
        """The network is built on the default device."""

    def to_bytes(self) -> bytes:
        return self.weights.data

    def from_bytes(self, data: bytes) -> Self:
        self.load(Weights(data))
        return self

    def __copy__(self) -> Self:
        """Leaves unread weights on disk, which pickling cannot."""
        twin = type(self)()
        twin.load(self.weights)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in self.__dict__.items() if name not in self._DERIVED}
        return kept | {"_stored": Weights(self.to_bytes())}

    @property
    def _runs_graph(self) -> bool:
        return not self.prefers_torch and self._stored is not None and "graph" in self._stored.parts

    @cached_property
    def _graph(self) -> OnnxShim:
        graph = OnnxShim()
        graph.fill(self.weights.parts["graph"], {})
        with self.weights.decoding():
            _ = graph.session
        return graph

    @cached_property
    def _updater(self) -> PyTorchShim:
        return PyTorchShim(self.learner.network)
