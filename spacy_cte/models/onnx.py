"""The fast path: exported networks on ONNX Runtime, without PyTorch."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy
import srsly
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc
from spacy.util import minibatch, registry
from thinc.api import Model, Shim, to_numpy

from ..versions import refuse_newer
from .heads import Arrays, FeatureLayer, Network
from .spans import SpanGetter

FORMAT_VERSION = 1
_WINDOWS = 64
_SLOWER_FUSED = ["SkipLayerNormFusion"]  # its kernel takes eight times as long as the two it fuses


class OnnxShim(Shim):
    """Holds a graph, and in `cfg` what is needed to rebuild its PyTorch module."""

    def __init__(self) -> None:
        super().__init__(b"")

    @property
    def graph(self) -> bytes:
        return self._model

    def fill(self, graph: bytes, details: dict[str, Any]) -> None:
        self.__dict__ = self.__getstate__()
        self._model, self.cfg = graph, details

    @cached_property
    def session(self) -> Any:
        import onnxruntime

        if not self.graph:
            raise ValueError("This ONNX model has no weights: load it from an exported pipeline.")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # One sentence gains little from threads, and they would fight with `n_process`.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan for each shape, and nearly each is new
        options.log_severity_level = 3  # errors only; its warnings are notes of the optimiser
        return onnxruntime.InferenceSession(
            self.graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED
        )

    @cached_property
    def input_names(self) -> list[str]:
        return [node.name for node in self.session.get_inputs()]

    @cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_buffer(self.cfg["files"]["tokenizer.json"])
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.cfg["max_pieces"])  # reached only by one giant token
        return tokenizer

    def __call__(self, inputs: dict[str, Any], is_train: bool) -> tuple[Arrays, Callable]:
        if is_train:
            raise ValueError(
                "The int8 ONNX pipeline cannot be trained. Load the same weights into PyTorch "
                'with en_cte.load(backend="torch").'
            )
        outputs = self.session.run(None, {name: inputs[name] for name in self.input_names})
        return tuple(outputs), _no_gradient

    def __getstate__(self) -> dict[str, Any]:
        cached = ("session", "input_names", "tokenizer")
        return {name: value for name, value in self.__dict__.items() if name not in cached}

    def to_device(self, device_type: str, device_id: int) -> None:
        """The graph always runs on the CPU."""

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps({"version": FORMAT_VERSION, "graph": self.graph, **self.cfg})

    def from_bytes(self, data: bytes) -> Self:
        message: Any = srsly.msgpack_loads(data)
        refuse_newer("The network", message.pop("version"), FORMAT_VERSION)
        self.fill(message.pop("graph"), message)
        return self


@registry.architectures("spacy_cte.OnnxNetwork.v1")
def build_onnx_network() -> Network:
    # Dynamic int8 takes its ranges from the whole input. Sentences therefore run alone,
    # or their tuples would change with their neighbours.
    return Model(
        "onnx_network", _run, shims=[OnnxShim()], attrs={"batch_words": 0, "side_inputs": {}}
    )


@registry.architectures("spacy_cte.OnnxEncoder.v1")
def build_onnx_encoder(get_spans: SpanGetter) -> FeatureLayer:
    """A `tok2vec` architecture. A token's vector is the mean over its word pieces."""
    attrs = {"get_spans": get_spans}
    return Model("onnx_encoder", _encode, shims=[OnnxShim()], dims={"nO": None}, attrs=attrs)


def _no_gradient(d_outputs: Any) -> None:
    return None


def _run(model: Network, inputs: dict[str, Any], is_train: bool) -> tuple[Arrays, Callable]:
    # If spaCy uses a GPU, the layers around a graph hold their arrays there.
    return model.shims[0](inputs | {"words": to_numpy(inputs["words"])}, is_train)


def _encode(model: FeatureLayer, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    shim: Any = model.shims[0]
    sums: list[Any] = [
        numpy.zeros((len(doc), model.get_dim("nO")), dtype="float32") for doc in docs
    ]
    counts = [numpy.zeros((len(doc), 1), dtype="float32") for doc in docs]
    spans = model.attrs["get_spans"](docs)
    # The graph empties the processor's caches, so the steps around it run many windows at a time.
    for group in minibatch(((i, w) for i, own in enumerate(spans) for w in own), _WINDOWS):
        pieces = [shim.tokenizer.encode(window.text) for _, window in group]
        inputs = [{"input_ids": numpy.array([p.ids], dtype="int64")} for p in pieces]
        outputs = [shim(ids, is_train) for ids in inputs]
        for (doc, window), own, ((states,), _) in zip(group, pieces, outputs, strict=True):
            overlaps = _overlaps(window, own.offsets)
            sums[doc][window.start : window.end] += overlaps @ states[0]
            counts[doc][window.start : window.end] += overlaps.sum(axis=1, keepdims=True)
    for tensor, count in zip(sums, counts, strict=True):
        tensor /= numpy.maximum(count, 1)
    return [model.ops.asarray(tensor) for tensor in sums], _no_gradient


def _overlaps(window: Any, piece_offsets: list[tuple[int, int]]) -> numpy.ndarray:
    """(n_tokens, n_pieces): 1 where a token and a piece share a character."""
    starts, lengths = window.to_array([IDX, LENGTH]).view("int64").T[..., None]
    pieces = numpy.fromiter(chain(*piece_offsets), "int64") + window.start_char
    return ((pieces[::2] < starts + lengths) & (pieces[1::2] > starts)).astype("float32")
