"""The training step of every trainable component."""

from collections.abc import Iterable

from spacy.pipeline import TrainablePipe
from spacy.training import Example, validate_examples
from thinc.api import Optimizer


class LearningPipe(TrainablePipe):
    """Subclasses give `backpropagate`."""

    def backpropagate(self, examples: list[Example], drop: float) -> float | None:
        """Add to the model's gradients. Returns the loss, or None if there is nothing to learn."""
        raise NotImplementedError

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if (loss := self.backpropagate(examples, drop)) is not None:
            if sgd not in (None, False):
                self.finish_update(sgd)
            losses[self.name] += loss
        return losses
