"""AdamW with a higher rate for new layers than for the pre-trained encoder."""

from typing import Any

from spacy.util import registry
from thinc.api import Optimizer

# Thinc names a parameter by its module, not by its component.
_ENCODER_PREFIXES = ("embeddings.", "encoder.", "transformer.")


class TwoRateAdam(Optimizer):
    def __init__(self, learn_rate: Any, *, head_scale: float, L2: float) -> None:
        super().__init__(learn_rate, L2=L2, beta2=0.98, eps=1e-8, use_averages=False)
        self.head_scale = head_scale

    def __call__(
        self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> Any:
        scale = 1.0 if key[1].startswith(_ENCODER_PREFIXES) else self.head_scale
        return super().__call__(key, weights, gradient, lr_scale=lr_scale * scale)


@registry.optimizers("spacy_cte.TwoRateAdam.v1")
def make_optimizer(learn_rate: Any, head_scale: float = 6.0, L2: float = 0.01) -> Optimizer:
    return TwoRateAdam(learn_rate, head_scale=head_scale, L2=L2)
