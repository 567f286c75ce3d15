"""The two stages as PyTorch modules. A frame is one tuple in the making: a predicate's
anchor word, and the words around it."""

import torch
from torch import Tensor, nn

from .attention import Attention, Block

_MAX_DISTANCE = 32
_MAX_NEIGHBOUR_DISTANCE = 8


def _embedding(n_rows: int, width: int, scale: float = 0.1) -> nn.Embedding:
    embedding = nn.Embedding(n_rows, width)
    nn.init.normal_(embedding.weight, std=scale)
    return embedding


class PredicateNetwork(nn.Module):
    """Stage one: how many tuples each word anchors."""

    def __init__(self, *, input_width: int, n_conventions: int, n_slots: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(input_width, width)
        self.convention = _embedding(n_conventions, width)
        self.output = nn.Linear(width, n_slots + 1)

    def example_inputs(self) -> dict[str, tuple[Tensor, tuple[str, ...]]]:
        """An input of each name, with the names of its axes of varying length."""
        return {
            "words": (torch.randn(7, self.hidden.in_features), ("n_words",)),
            "conventions": (torch.zeros(7, dtype=torch.long), ("n_words",)),
        }

    def forward(self, words: Tensor, conventions: Tensor) -> tuple[Tensor]:
        """words: (n_words, input_width). Returns logits, (n_words, n_slots + 1)."""
        return (self.output(torch.relu(self.hidden(words) + self.convention(conventions))),)


class ArgumentNetwork(nn.Module):
    """Stage two: the fields and flags of each frame.

    Word-to-word blocks find the relation's words. Those are then the keys and values of the
    predicate blocks, whose attention is sparse if there is a `sampling_factor`.
    """

    def __init__(
        self,
        *,
        input_width: int,
        n_conventions: int,
        n_slots: int,
        n_tags: int,
        n_list_tags: int,
        n_flags: int,
        width: int,
        n_heads: int,
        n_word_blocks: int,
        n_predicate_blocks: int,
        sampling_factor: float | None,
        dropout: float,
    ) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, 4 * width)
        self.distance = _embedding(2 * _MAX_DISTANCE + 1, width, scale=0.3)
        self.slot = _embedding(n_slots, width, scale=0.3)
        self.convention = _embedding(n_conventions, width)
        self.neighbour = _embedding(2 * _MAX_NEIGHBOUR_DISTANCE + 1, n_heads, scale=1.0)
        self.word_blocks = nn.ModuleList(
            Block(Attention(width, n_heads), width, dropout) for _ in range(n_word_blocks)
        )
        self.relation = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2))
        self.predicate_blocks = nn.ModuleList(
            Block(Attention(width, n_heads, sampling_factor), width, dropout)
            for _ in range(n_predicate_blocks)
        )
        self.norm = nn.LayerNorm(width)
        self.tags = nn.Linear(width, n_tags)
        self.list_tags = nn.Linear(width, n_list_tags)
        self.flags = nn.Linear(2 * width, n_flags)

    def example_inputs(self) -> dict[str, tuple[Tensor, tuple[str, ...]]]:
        """An input of each name, with the names of its axes of varying length."""
        per_frame = ("anchors", "slots", "conventions")
        return {
            "words": (torch.randn(7, self.project.in_features), ("n_words",)),
            "positions": (torch.arange(5).repeat(3, 1), ("n_frames", "seq_len")),
            **{name: (torch.zeros(3, dtype=torch.long), ("n_frames",)) for name in per_frame},
        }

    def forward(
        self, words: Tensor, positions: Tensor, anchors: Tensor, slots: Tensor, conventions: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """
        words: (n_words, input_width).
        positions: (n_frames, seq_len), rows of `words`; -1 is padding.
        anchors: (n_frames,), columns of `positions`.
        slots: (n_frames,), which of its anchor's tuples a frame is.

        Returns logits for field tags, list tags and being in the relation, each
        (n_frames, seq_len, n), and for the flags, (n_frames, n_flags).
        """
        mask, positions = positions >= 0, positions.clamp(min=0)
        column = torch.arange(positions.shape[1], device=positions.device)
        distance = column[None, :] - anchors[:, None]
        is_anchor = distance == 0
        # What does not depend on the predicate is computed once a word.
        as_word, as_anchor = self.project(words).float().chunk(2, -1)
        word, word_factor = nn.functional.embedding(positions, as_word).chunk(2, -1)
        anchor_rows = positions.gather(1, anchors[:, None])
        anchor, anchor_factor = nn.functional.embedding(anchor_rows, as_anchor).chunk(2, -1)
        frame = anchor + (self.slot(slots) + self.convention(conventions))[:, None]
        states = word + word_factor * anchor_factor + frame
        states = states + self.distance(_clip(distance, _MAX_DISTANCE))

        offsets = _clip(column[None, :] - column[:, None], _MAX_NEIGHBOUR_DISTANCE)
        bias = self.neighbour(offsets).permute(2, 0, 1)
        for block in self.word_blocks:
            states = block(states, mask, mask, bias)
        relation = self.relation(states)
        in_relation = ((relation[..., 1] > relation[..., 0]) & mask) | is_anchor
        for block in self.predicate_blocks:
            states = block(states, mask, in_relation)

        states = self.norm(states)
        pooled = [(states * m[..., None]).sum(1) / m.sum(1, True) for m in (is_anchor, in_relation)]
        flags = self.flags(torch.cat(pooled, -1))
        return self.tags(states), self.list_tags(states), relation, flags


def _clip(distance: Tensor, limit: int) -> Tensor:
    return distance.clamp(-limit, limit) + limit
