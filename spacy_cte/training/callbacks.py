"""Callbacks for `[training.before_update]`, which reach into the PyTorch modules."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry

Callback = Callable[[Language, dict[str, Any]], None]


@registry.callbacks("spacy_cte.no_dropout.v1")
def make_no_dropout() -> Callback:
    """On a corpus that is seen few times, dropout only slows the learning."""
    return _switch_off_dropout


@registry.callbacks("spacy_cte.hurried_encoder.v1")
def make_hurried_encoder() -> Callback:
    """A frozen encoder computes in the precision of training, which is several times as fast."""
    return _hurry


def _switch_off_dropout(nlp: Language, progress: dict[str, Any]) -> None:
    from torch import nn

    for shim in () if progress["step"] else _shims(nlp):
        for module in shim.module.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0


def _hurry(nlp: Language, progress: dict[str, Any]) -> None:
    for shim in () if progress["step"] else _shims(nlp):
        if hasattr(shim, "hurried"):
            shim.hurried = True


def _shims(nlp: Language) -> list[Any]:
    models = (pipe.model for _, pipe in nlp.pipeline if hasattr(pipe, "model"))
    return [shim for model in models for node in model.walk() for shim in node.shims]
