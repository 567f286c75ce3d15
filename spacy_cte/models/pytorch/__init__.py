"""The PyTorch modules. The base install has no PyTorch, so they are imported on demand."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any


def require_train_extra() -> None:
    if not (find_spec("torch") and find_spec("spacy_transformers")):
        raise ImportError(
            "Training and the PyTorch backend need the train extra: "
            'run pip install ".[train]" in a clone of en-cte.'
        )


def import_torch_module(name: str) -> Any:
    require_train_extra()
    return import_module(f"{__name__}.{name}")
