"""The trained English pipeline: `spacy.load("en_cte")`."""

from pathlib import Path
from typing import Any, Literal

from spacy.language import Language
from spacy.util import load_model_from_path

from spacy_cte.models.backends import for_device, to_torch

PIPELINE = Path(__file__).parent / "pipeline"


def load(backend: Literal["onnx", "torch"] | None = None, **overrides: Any) -> Language:
    """Load the pipeline, with `spacy.load`'s keywords.

    The backend is int8 ONNX, or PyTorch in half precision if spaCy has been told to use a GPU.
    """
    if backend not in (None, "onnx", "torch"):
        raise ValueError(f'backend must be "onnx" or "torch", not {backend!r}.')
    nlp = load_model_from_path(PIPELINE, **overrides)
    if backend == "onnx":
        return nlp
    return for_device(to_torch(nlp) if backend == "torch" else nlp)
