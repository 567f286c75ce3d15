"""The bridge between Thinc and the PyTorch modules."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import safetensors.torch
import srsly
import torch
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import ArgsKwargs, PyTorchShim, get_torch_default_device, torch2xp, xp2torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.modeling_outputs import BaseModelOutput

from ...versions import refuse_newer
from ..heads import Arrays, Network
from .encoder import ByLength, PieceEncoder
from .exportable import Peaks, export_module, restore_weights
from .precision import Autocast, inference_type, training_type

FORMAT_VERSION = 1
Export = tuple[bytes, dict[str, Any]]  # an ONNX graph, and what `restore` needs beside it
_NEW_OUTPUT_HANDICAP = 1.0  # in logits


@contextmanager
def _running(shim: PyTorchShim, module: nn.Module) -> Iterator[None]:
    """Let a shim call a wrapper, while it saves and updates the bare module."""
    bare, shim._model = shim._model, module
    try:
        yield
    finally:
        shim._model = bare


def _load(module: nn.Module, weights: dict[str, Tensor]) -> None:
    # A graph also holds constants, and lacks BERT's pooler, which nothing reads.
    missing = module.load_state_dict(weights, strict=False).missing_keys
    if lost := [name for name in missing if ".pooler." not in name]:
        raise ValueError(f"The ONNX graph lacks the weights {', '.join(lost)}.")


class EncoderShim(HFShim):
    multi_grained = False
    frozen_layers = 0
    hurried = False  # whether it also predicts in the precision of training

    @property
    def module(self) -> PieceEncoder:
        return PieceEncoder(self._model, self.multi_grained)

    def predict(self, inputs: ArgsKwargs) -> BaseModelOutput:
        dtype = (training_type if self.hurried else inference_type)(self._model)
        with _running(self, Autocast(ByLength(self.module), dtype)):
            return BaseModelOutput(*super().predict(inputs))

    def begin_update(self, inputs: ArgsKwargs) -> tuple[BaseModelOutput, Callable]:
        self._economize()
        with _running(self, Autocast(self.module, training_type(self._model))):
            outputs, backprop = super().begin_update(inputs)
        return BaseModelOutput(*outputs), backprop

    def _economize(self) -> None:
        # Half of a small encoder's weights, of which a batch touches few.
        self._model.get_input_embeddings().requires_grad_(False)
        if self.frozen_layers:
            self._model.embeddings.requires_grad_(False)
            self._model.encoder.layer[:-1][: self.frozen_layers].requires_grad_(False)
        # Dropout of attention weights rules out the fused kernel, and draws many random numbers.
        for name, module in self._model.named_modules():
            if name.endswith("attention.self.dropout"):
                module.p = 0.0

    def export(self, peaks: Peaks) -> Export:
        transformer, tokenizer = self._model, self._hfmodel.tokenizer
        transformer.set_attn_implementation("eager")  # its graph has no guards for padding
        with TemporaryDirectory() as folder:
            transformer.config.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
            files = {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}
        graph, details = export_module(self.module, peaks)
        max_pieces = min(tokenizer.model_max_length, transformer.config.max_position_embeddings)
        return graph, details | {"files": files, "max_pieces": max_pieces}

    def restore(self, graph: bytes, details: dict[str, Any]) -> HFObjects:
        with TemporaryDirectory() as folder:
            for name, content in details["files"].items():
                (Path(folder) / Path(name).name).write_bytes(content)
            transformer = AutoModel.from_config(AutoConfig.from_pretrained(folder))
            tokenizer = AutoTokenizer.from_pretrained(folder)
        weights = restore_weights(graph, details)
        _load(PieceEncoder(transformer, self.multi_grained), weights)
        return HFObjects(tokenizer, transformer.to(get_torch_default_device()), b"")


class NetworkShim(PyTorchShim):
    """Builds its module once the sizes are known: from the data, or from saved weights."""

    def __init__(self, make_module: Callable[..., nn.Module]) -> None:
        super().__init__(nn.Identity())
        self._make_module = make_module

    @property
    def module(self) -> Any:
        return self._model

    def build(self, sizes: dict[str, int]) -> None:
        self.cfg = dict(sizes)
        self._model = self._make_module(**sizes).to(get_torch_default_device())

    def grow(self, sizes: dict[str, int], like: slice) -> None:
        """Add outputs that start as less likely copies of the outputs `like`.

        They are never the best until trained, and then have little to learn.
        """
        learned = self._model.state_dict()
        self.build(self.cfg | sizes)
        for name, tensor in self._model.state_dict().items():
            old = learned[name]
            tensor[: len(old)] = old
            if len(tensor) > len(old):
                tensor[len(old) :] = old[like] - _NEW_OUTPUT_HANDICAP * name.endswith("bias")

    def predict(self, inputs: ArgsKwargs) -> Any:
        with _running(self, Autocast(self._model, inference_type(self._model))):
            return super().predict(inputs)

    def begin_update(self, inputs: ArgsKwargs) -> tuple[Any, Callable]:
        with _running(self, Autocast(self._model, training_type(self._model))):
            return super().begin_update(inputs)

    def export(self, peaks: Peaks) -> Export:
        graph, details = export_module(self._model, peaks)
        return graph, details | {"sizes": self.cfg}

    def restore(self, graph: bytes, details: dict[str, Any]) -> None:
        self.build(details["sizes"])
        _load(self._model, restore_weights(graph, details))

    def to_bytes(self) -> bytes:
        weights = safetensors.torch.save(self._model.state_dict())
        return srsly.msgpack_dumps(
            {"version": FORMAT_VERSION, "sizes": self.cfg, "weights": weights}
        )

    def from_bytes(self, data: bytes) -> Self:
        message: Any = srsly.msgpack_loads(data)
        refuse_newer("The network", message.get("version", 1), FORMAT_VERSION)
        if message["sizes"]:
            self.build(message["sizes"])
            self._model.load_state_dict(safetensors.torch.load(message["weights"]))
        return self


def initialize_network(model: Network, X: Any = None, Y: Any = None) -> None:
    shim: Any = model.shims[0]
    shim.build(model.attrs["sizes"])


def run_network(model: Network, inputs: dict[str, Any], is_train: bool) -> tuple[Arrays, Callable]:
    """Only the word features get a gradient. A scalar output is a loss of the network's own."""
    shim: Any = model.shims[0]
    tensors = {
        name: torch.as_tensor(a, device=shim.device)
        for name, a in inputs.items()
        if name != "words"
    }
    words = xp2torch(inputs["words"], requires_grad=is_train, device=shim.device)
    outputs, backprop_module = shim(ArgsKwargs((words,), tensors), is_train)
    own_losses = [output for output in outputs if not output.ndim]

    def backprop(d_outputs: Arrays) -> Any:
        gradients = [torch.as_tensor(array, device=shim.device) for array in d_outputs]
        gradients += map(torch.ones_like, own_losses)
        d_inputs = backprop_module(ArgsKwargs((outputs,), {"grad_tensors": gradients}))
        return torch2xp(d_inputs.args[0], ops=model.ops)

    return tuple(torch2xp(output, ops=model.ops) for output in outputs if output.ndim), backprop
