"""A graph-based dependency parser (Dozat and Manning 2017): all arcs are scored at once."""

import torch
from torch import Tensor, nn

from .attention import Attention, Block, NeighbourBias, clip_distance, hide, slices
from .exportable import ExampleInputs

_MAX_DISTANCE = 16


class ParserNetwork(nn.Module):
    def __init__(
        self, *, input_width: int, n_labels: int, width: int, n_heads: int, dropout: float
    ) -> None:
        super().__init__()
        self.hidden = nn.Linear(input_width, width)
        self.neighbour = NeighbourBias(n_heads)
        self.block = Block(Attention(width, n_heads), width, dropout)
        self.dropout = nn.Dropout(dropout)
        self.roles = nn.Linear(width, 2 * width)
        self.distance = nn.Linear(width, 2 * _MAX_DISTANCE + 1)
        self.labels = nn.Linear(width // 2, n_labels)

    def example_inputs(self) -> ExampleInputs:
        return {
            "words": (torch.randn(7, self.hidden.in_features), {0: "n_words"}),
            "positions": (torch.arange(5).repeat(3, 1), {0: "n_sentences", 1: "seq_len"}),
        }

    def forward(self, words: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        """
        words: (n_words, input_width).
        positions: (n_sentences, seq_len), rows of `words`; -1 is padding.

        Returns logits for each word's head, (n_sentences, seq_len, seq_len), where the root
        chooses itself, and for its label, (n_sentences, seq_len, n_labels).
        """
        mask = positions >= 0
        column = torch.arange(positions.shape[1], device=positions.device)
        offsets = column[None, :] - column[:, None]
        hidden = self.hidden(self.dropout(words)).float()
        states = nn.functional.embedding(positions.clamp(min=0), hidden)
        states = self.dropout(self.block(states, mask, mask, self.neighbour(offsets)))

        child, head, child_label, head_label = slices(self.roles(states), 4)
        distances = clip_distance(offsets, _MAX_DISTANCE).expand(states.shape[0], -1, -1)
        arcs = (child @ head.mT).float() * child.shape[-1] ** -0.5
        arcs = arcs + self.distance(states).gather(2, distances) + hide(mask)[:, None]
        # The label is read from the expected head, which saves scoring it for every pair.
        expected = arcs.softmax(-1).to(head_label.dtype) @ head_label
        return arcs, self.labels(torch.relu(child_label + expected))
