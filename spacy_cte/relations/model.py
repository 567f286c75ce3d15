"""The Thinc model of `syntax_re`: windows in, logits out, from PyTorch or from ONNX Runtime."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.util import minibatch, registry
from thinc.api import Model, Optimizer, PyTorchShim, Shim

from ..models.onnx import OnnxShim
from ..models.pytorch import require_train_extra
from .recipe import ENCODER, Architecture
from .schema import Outputs
from .windows import Window, stack_windows

FORMAT_VERSION = 1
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
    """Holds the stored weights, or only their path until they are needed.

    An int8 graph runs on ONNX Runtime, unless `prefers_torch` is set or it is trained.
    """

    _DERIVED = ("_stored", "_graph", "_updater", "tokenizer", "learner")

    def __init__(self) -> None:
        super().__init__(None)
        self.prefers_torch = False
        # None once the PyTorch network is newer than anything stored.
        self._source: bytes | _StoredFile | None = b""

    @property
    def has_weights(self) -> bool:
        return self._source != b""

    @cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self._stored["tokenizer"])

    @cached_property
    def learner(self) -> Any:
        require_train_extra()
        from .checkpoints import restore
        from .learner import Learner

        return Learner(restore(self._stored), self.tokenizer)

    def adopt(self, learner: Any) -> None:
        self._reset(None)
        self.__dict__.update(learner=learner, tokenizer=learner.tokenizer)

    def defer(self, path: Path) -> None:
        self._reset(_StoredFile(path))

    def export(self, sample: list[Window]) -> None:
        """Replace the weights by an int8 graph."""
        self.prefers_torch = False
        if not self._is_graph:
            from .checkpoints import export

            self._reset(_pack(export(self.learner.network, self.tokenizer, sample)))

    def score(self, windows: Sequence[Window]) -> Iterator[tuple[Window, Outputs]]:
        # Dynamic int8 takes its ranges from the whole input, so there a window runs alone.
        for batch in minibatch(windows, 1 if self._runs_graph else _TORCH_BATCH):
            (pairs, tags), _ = self(batch, False)
            yield from zip(batch, zip(pairs, tags, strict=True), strict=True)

    def __call__(self, inputs: Sequence[Window], is_train: bool) -> tuple[Any, Callable]:
        if not is_train and self._runs_graph:
            return self._graph(stack_windows(inputs), False)
        if is_train and self._source is not None:
            self.adopt(self.learner)
        return self.learner.forward(inputs, is_train)

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._source is None:
            self._updater.finish_update(optimizer)

    def to_device(self, device_type: str, device_id: int) -> None:
        """The network is built on the default device."""

    def to_bytes(self) -> bytes:
        if isinstance(self._source, _StoredFile):
            self._source = self._source.read()
        if self._source is not None:
            return self._source
        from .checkpoints import store

        return _pack(store(self.learner.network, self.tokenizer))

    def from_bytes(self, data: bytes) -> Self:
        self._reset(data)
        return self

    def __copy__(self) -> Self:
        """Leaves deferred weights on disk, which pickling cannot."""
        twin = type(self)()
        twin._source = self.to_bytes() if self._source is None else self._source
        return twin

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in self.__dict__.items() if name not in self._DERIVED}
        return kept | {"_source": self.to_bytes()}

    def _reset(self, source: "bytes | _StoredFile | None") -> None:
        for name in self._DERIVED:
            self.__dict__.pop(name, None)
        self._source = source

    @property
    def _is_graph(self) -> bool:
        return self._source is not None and "graph" in self._stored

    @property
    def _runs_graph(self) -> bool:
        return self._is_graph and not self.prefers_torch

    @cached_property
    def _stored(self) -> Any:
        if not self.has_weights:
            raise ValueError("syntax_re has no weights: train it, or load a trained pipeline.")
        stored: Any = srsly.msgpack_loads(self.to_bytes())
        if (version := stored["version"]) > FORMAT_VERSION:
            raise ValueError(f"These weights are in format {version}. Upgrade en-cte to read them.")
        return stored

    @cached_property
    def _graph(self) -> OnnxShim:
        graph = OnnxShim()
        graph.fill(self._stored["graph"], {})
        return graph

    @cached_property
    def _updater(self) -> PyTorchShim:
        return PyTorchShim(self.learner.network)


class _StoredFile:
    """Weights that must still be those that belong to the labels read with them."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.stamp = self._stamp()

    def read(self) -> bytes:
        if not self.path.exists() or self._stamp() != self.stamp:
            raise OSError(f"{self.path} has changed since its pipeline was loaded. Load it again.")
        return self.path.read_bytes()

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns


def _pack(stored: dict[str, Any]) -> bytes:
    return srsly.msgpack_dumps({"version": FORMAT_VERSION, **stored})
