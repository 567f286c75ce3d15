"""The bridge between Thinc and the PyTorch modules."""

from collections.abc import Callable
from typing import Any, Self

import safetensors.torch
import srsly
import torch
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import ArgsKwargs, PyTorchShim, get_torch_default_device, torch2xp, xp2torch
from torch import Tensor, nn

from ..heads import Arrays, Network


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


class _Autocast(nn.Module):
    """Computes in bfloat16, which needs no gradient scaling, and returns float32."""

    def __init__(self, inner: nn.Module, device: torch.device) -> None:
        super().__init__()
        self.inner, self.device = inner, device

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        with torch.autocast(self.device.type, torch.bfloat16, _has_fast_bfloat16(self.device)):
            outputs = self.inner(*args, **kwargs)
        if isinstance(outputs, tuple):
            return tuple(output.float() for output in outputs)
        return type(outputs)({k: v.float() for k, v in outputs.items() if torch.is_tensor(v)})


class _MixedPrecisionShim(PyTorchShim):
    """Thinc's own mixed precision works on a GPU only; this also doubles a CPU's speed."""

    def begin_update(self, inputs: ArgsKwargs) -> tuple[Any, Callable]:
        module = self._model
        self._model = _Autocast(module, self.device)
        try:
            return super().begin_update(inputs)
        finally:
            self._model = module


class EncoderShim(_MixedPrecisionShim, HFShim):
    def begin_update(self, inputs: ArgsKwargs) -> tuple[Any, Callable]:
        # Half of a small encoder's weights, of which a batch touches few.
        self._model.get_input_embeddings().requires_grad_(False)
        return super().begin_update(inputs)


class NetworkShim(_MixedPrecisionShim):
    """Builds its module once the sizes are known: from the data, or from saved weights."""

    def __init__(self, make_module: Callable[..., nn.Module]) -> None:
        super().__init__(nn.Identity())
        self._make_module = make_module

    @property
    def module(self) -> Any:
        return self._model

    def build(self, sizes: dict[str, int], weights: dict[str, Tensor] | None = None) -> None:
        self.cfg = dict(sizes)
        self._model = self._make_module(**sizes).to(get_torch_default_device())
        if weights:
            self._model.load_state_dict(weights)

    def grow(self, sizes: dict[str, int]) -> None:
        """Add outputs, keeping what has been learned."""
        learned = self._model.state_dict()
        self.build(self.cfg | sizes)
        for name, tensor in self._model.state_dict().items():
            tensor[: len(learned[name])] = learned[name]
            if name.endswith("bias"):
                tensor[len(learned[name]) :] = -10  # a new label is not predicted until trained

    def to_bytes(self) -> bytes:
        weights = safetensors.torch.save(self._model.state_dict())
        return srsly.msgpack_dumps({"sizes": self.cfg, "weights": weights})

    def from_bytes(self, data: bytes) -> Self:
        message: Any = srsly.msgpack_loads(data)
        if message["sizes"]:
            self.build(message["sizes"], safetensors.torch.load(message["weights"]))
        return self


def initialize_network(model: Network, X: Any = None, Y: Any = None) -> None:
    shim: Any = model.shims[0]
    shim.build(model.attrs["sizes"])


def run_network(model: Network, inputs: Arrays, is_train: bool) -> tuple[Arrays, Callable]:
    """Only the first input, the word features, gets a gradient."""
    shim: Any = model.shims[0]
    words = xp2torch(inputs[0], requires_grad=is_train, device=shim.device)
    others = (torch.as_tensor(array, device=shim.device) for array in inputs[1:])
    outputs, backprop_module = shim(ArgsKwargs((words, *others), {}), is_train)

    def backprop(d_outputs: Arrays) -> Any:
        gradients = [torch.as_tensor(array, device=shim.device) for array in d_outputs]
        d_inputs = backprop_module(ArgsKwargs((outputs,), {"grad_tensors": gradients}))
        return torch2xp(d_inputs.args[0], ops=model.ops)

    return tuple(torch2xp(output, ops=model.ops) for output in outputs), backprop
