"""The encoder as a plain module over word pieces."""

from typing import Any

import torch
from torch import Tensor, nn

from .exportable import ExampleInputs

_WORD_LAYERS = 4
_BATCH_PIECES = 4096


class PieceEncoder(nn.Module):
    """With `multi_grained`, a piece's vector has three parts of equal width: the last layer,
    the sum of the last four, and the sentence's [CLS] (Xue et al. 2023, section 3.4).

    They travel as one tensor because spacy-transformers sends a gradient to only one.
    """

    def __init__(self, transformer: Any, multi_grained: bool) -> None:
        super().__init__()
        self.transformer, self.multi_grained = transformer, multi_grained
        self.width = transformer.config.hidden_size * (3 if multi_grained else 1)

    def example_inputs(self) -> ExampleInputs:
        return {"input_ids": (torch.arange(7)[None], {1: "n_pieces"})}

    def forward(self, input_ids: Tensor, **masks: Tensor) -> tuple[Tensor]:
        """input_ids: (n_sentences, n_pieces)."""
        output = self.transformer(input_ids, output_hidden_states=self.multi_grained, **masks)
        hidden = output.last_hidden_state
        if not self.multi_grained:
            return (hidden,)
        word = torch.stack(output.hidden_states[-_WORD_LAYERS:]).sum(0)
        return (torch.cat([hidden, word, hidden[:, :1].expand_as(hidden)], -1),)


class ByLength(nn.Module):
    """Runs a padded batch in parts of like length, so that one long sentence does not pad all."""

    def __init__(self, encoder: PieceEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **rest: Tensor) -> tuple[Tensor]:
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask, **rest}
        output = torch.zeros(*input_ids.shape, self.encoder.width, device=input_ids.device)
        lengths, order = attention_mask.cumsum(1).argmax(1).add(1).sort(descending=True)
        longest, start = lengths.tolist(), 0
        while start < len(order):
            length = longest[start]
            rows = order[start : start + max(1, _BATCH_PIECES // length)]
            (states,) = self.encoder(**{name: t[rows, :length] for name, t in inputs.items()})
            output[rows, :length] = states.float()
            start += len(rows)
        return (output,)
