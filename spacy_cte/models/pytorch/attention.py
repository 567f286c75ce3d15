"""Attention blocks. `mask` is True for words and False for padding."""

import torch
from torch import Tensor, nn

HIDDEN_SCORE = -1e4  # softmax turns it into zero, also in half precision
_TIE_BREAK = 1e-6
_MAX_NEIGHBOUR_DISTANCE = 8


def hide(mask: Tensor) -> Tensor:
    """What to add to scores. ONNX Runtime adds much faster than it selects."""
    return (~mask).float() * HIDDEN_SCORE


def slices(tensor: Tensor, n: int, dim: int = -1) -> list[Tensor]:
    """As `chunk`, whose export copies every part twice."""
    size = tensor.shape[dim] // n
    return [tensor.narrow(dim, index * size, size) for index in range(n)]


def clip_distance(distance: Tensor, limit: int) -> Tensor:
    """As an index from 0 to twice the limit."""
    return distance.clamp(-limit, limit) + limit


class NeighbourBias(nn.Embedding):
    """Each head's learned liking for words at each distance."""

    def __init__(self, n_heads: int) -> None:
        super().__init__(2 * _MAX_NEIGHBOUR_DISTANCE + 1, n_heads)

    def forward(self, input: Tensor) -> Tensor:
        """From distances, (seq_len, seq_len), to (n_heads, seq_len, seq_len)."""
        return super().forward(clip_distance(input, _MAX_NEIGHBOUR_DISTANCE)).permute(2, 0, 1)


def dominant_queries(scores: Tensor, mask: Tensor, key_mask: Tensor, factor: float) -> Tensor:
    """The top `factor` · ln L queries of each head by sparsity (Xue et al. 2023, equation 13).

    All pairs are scored, L leaves out padding, and the earlier of two equal queries wins.

    scores: (n_frames, n_heads, seq_len, seq_len); mask, key_mask: (n_frames, seq_len).
    Returns booleans, (n_frames, n_heads, seq_len).
    """
    keys = key_mask.float()
    mean = (scores * (keys / keys.sum(-1, keepdim=True))[:, None, None, :]).sum(-1)
    sparsity = (scores + hide(key_mask)[:, None, None, :]).amax(-1) - mean
    position = torch.arange(mask.shape[1], device=mask.device)
    sparsity = sparsity + (hide(mask) - _TIE_BREAK * position)[:, None]
    # Ranks by comparison, since the limit differs between the rows of a padded batch.
    rank = (sparsity[..., None, :] > sparsity[..., :, None]).float().sum(-1)
    limit = (factor * mask.float().sum(-1).log()).ceil().clamp(min=1)
    return rank < limit[:, None, None]


class Attention(nn.Module):
    """Multi-head attention from every word to the words in `key_mask`.

    With `sampling_factor` it is distribution-sparse (section 3.5): a query that is not
    dominant gets the mean of the values.
    """

    def __init__(self, width: int, n_heads: int, sampling_factor: float | None = None) -> None:
        super().__init__()
        if width % n_heads:
            raise ValueError(f"The width ({width}) must be a multiple of n_heads ({n_heads}).")
        self.n_heads, self.sampling_factor = n_heads, sampling_factor
        self.project = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)

    def forward(
        self, states: Tensor, mask: Tensor, key_mask: Tensor, bias: Tensor | None = None
    ) -> Tensor:
        """states: (n_frames, seq_len, width); bias: (n_heads, seq_len, seq_len)."""
        weights, values = self.weigh(states, mask, key_mask, bias)
        return self.output((weights.to(values.dtype) @ values).transpose(1, 2).flatten(2))

    def weigh(
        self, states: Tensor, mask: Tensor, key_mask: Tensor, bias: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The weights, (n_frames, n_heads, seq_len, seq_len), and the values that they mix."""
        projected = self.project(states).unflatten(-1, (3 * self.n_heads, -1)).transpose(1, 2)
        queries, keys, values = slices(projected, 3, dim=1)
        scores = (queries @ keys.mT).float() * queries.shape[-1] ** -0.5
        if bias is not None:
            scores = scores + bias
        if self.sampling_factor is not None:
            dominant = dominant_queries(scores.detach(), mask, key_mask, self.sampling_factor)
            scores = scores * dominant[..., None]  # equal scores give the mean value
        return (scores + hide(key_mask)[:, None, None, :]).softmax(-1), values


class Block(nn.Module):
    """Attention and a feed-forward layer, each normalised first and added to its input."""

    def __init__(self, attention: Attention, width: int, dropout: float) -> None:
        super().__init__()
        self.attention = attention
        self.norm = nn.LayerNorm(width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, states: Tensor, mask: Tensor, key_mask: Tensor, bias: Tensor | None = None
    ) -> Tensor:
        states = states + self.dropout(self.attention(self.norm(states), mask, key_mask, bias))
        return states + self.dropout(self.feed_forward(states))
