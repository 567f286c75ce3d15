"""Which 16-bit type a module computes in."""

from typing import Any

import torch
from torch import Tensor, nn


class Autocast(nn.Module):
    """Computes in `dtype`, if there is one, and returns float32.

    Thinc's own mixed precision works on a GPU only; this also doubles a CPU's speed.
    """

    def __init__(self, inner: nn.Module, dtype: torch.dtype | None) -> None:
        super().__init__()
        self.inner, self.dtype = inner, dtype

    def forward(self, *args: Any, **kwargs: Any) -> tuple[Tensor, ...]:
        with torch.autocast(_device(self), self.dtype, enabled=self.dtype is not None):
            return tuple(output.float() for output in self.inner(*args, **kwargs))


def training_type(module: nn.Module) -> torch.dtype | None:
    """bfloat16, which needs no gradient scaling, wherever the hardware has it."""
    if _device(module) == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_fast = _device(module) == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_fast else None


def inference_type(module: nn.Module) -> torch.dtype | None:
    """On a GPU float16, which rounds less than bfloat16 and runs on older cards too."""
    return torch.float16 if _device(module) == "cuda" else None


def _device(module: nn.Module) -> str:
    return next(module.parameters()).device.type
