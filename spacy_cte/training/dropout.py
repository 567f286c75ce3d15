"""Training without dropout. On a corpus that is seen few times, it only slows the learning."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry


@registry.callbacks("spacy_cte.no_dropout.v1")
def make_no_dropout() -> Callable[[Language, dict[str, Any]], None]:
    """For `[training.before_update]`. `training.dropout` does not reach PyTorch modules."""
    return _switch_off


def _switch_off(nlp: Language, progress: dict[str, Any]) -> None:
    from torch import nn

    if progress["step"]:
        return
    models = (pipe.model for _, pipe in nlp.pipeline if hasattr(pipe, "model"))
    for shim in (shim for model in models for node in model.walk() for shim in node.shims):
        for module in shim.module.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0
