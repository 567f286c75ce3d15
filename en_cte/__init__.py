"""The trained English pipeline: `spacy.load("en_cte")`."""

from pathlib import Path
from typing import Any, Literal

from spacy.language import Language
from spacy.util import load_model_from_path
from thinc.api import get_current_ops

from spacy_cte.models.backends import to_torch

PIPELINE = Path(__file__).parent / "pipeline"
GPU_BATCH_SIZE = 512


def load(backend: Literal["onnx", "torch"] | None = None, **overrides: Any) -> Language:
    """Load the pipeline, with `spacy.load`'s keywords.

    The backend is int8 ONNX, or PyTorch in half precision if spaCy has been told to use a GPU.
    """
    if backend not in (None, "onnx", "torch"):
        raise ValueError(f'backend must be "onnx" or "torch", not {backend!r}.')
    nlp = load_model_from_path(PIPELINE, **overrides)
    on_gpu = get_current_ops().device_type == "gpu"
    if backend == "torch" or (on_gpu and not backend):
        nlp = to_torch(nlp)
    if on_gpu:
        nlp.batch_size = max(nlp.batch_size, GPU_BATCH_SIZE)
    return nlp
