"""The two stages as PyTorch modules. A frame is one tuple in the making: a predicate's
anchor word, and the words around it."""

import torch
from torch import Tensor, nn

from ..side_inputs import LINKS, PHRASES, empty_graphs
from .attention import Attention, Block, NeighbourBias, clip_distance, slices
from .exportable import ExampleInputs
from .features import MakeFeature, PooledPhrase, masked_mean

_MAX_DISTANCE = 32


def _embedding(n_rows: int, width: int, scale: float = 0.1) -> nn.Embedding:
    embedding = nn.Embedding(n_rows, width)
    nn.init.normal_(embedding.weight, std=scale)
    return embedding


class PredicateNetwork(nn.Module):
    """Stage one: for each word, no predicate or one of `n_slots` kinds of start."""

    def __init__(self, *, input_width: int, n_conventions: int, n_slots: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(input_width, width)
        self.convention = _embedding(n_conventions, width)
        self.output = nn.Linear(width, n_slots + 1)
        # Few words are predicates. Untrained, it would send every word to stage two.
        nn.init.constant_(self.output.bias[:1], 5.0)

    def example_inputs(self) -> ExampleInputs:
        return {
            "words": (torch.randn(7, self.hidden.in_features), {0: "n_words"}),
            "conventions": (torch.zeros(7, dtype=torch.long), {0: "n_words"}),
        }

    def forward(self, words: Tensor, conventions: Tensor) -> tuple[Tensor]:
        """words: (n_words, input_width). Returns logits, (n_words, n_slots + 1)."""
        return (self.output(torch.relu(self.hidden(words) + self.convention(conventions))),)


class ArgumentNetwork(nn.Module):
    """Stage two: the fields and flags of each frame.

    Word-to-word blocks find the relation's words. Those are then the keys and values of the
    predicate blocks, whose attention is sparse if there is a `sampling_factor`. Without word
    blocks the keys are the span from stage one, as in the paper.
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
        output_dropout: float,
        make_interaction: MakeFeature | None,
        make_predicate: MakeFeature | None,
    ) -> None:
        super().__init__()
        self.input_width = input_width
        self.interaction = make_interaction and make_interaction(input_width)
        self.predicate = make_predicate and make_predicate(width)
        self.project = nn.Linear(
            self.interaction.width if self.interaction else input_width, 4 * width
        )
        self.distance = _embedding(2 * _MAX_DISTANCE + 1, width, scale=0.3)
        self.slot = _embedding(n_slots, width, scale=0.3)
        self.convention = _embedding(n_conventions, width)
        if n_word_blocks:
            self.neighbour = NeighbourBias(n_heads)
        self.word_blocks = nn.ModuleList(
            Block(Attention(width, n_heads), width, dropout) for _ in range(n_word_blocks)
        )
        self.relation = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2))
        self.predicate_blocks = nn.ModuleList(
            Block(Attention(width, n_heads, sampling_factor), width, dropout)
            for _ in range(n_predicate_blocks)
        )
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(output_dropout)
        self.tags = nn.Linear(width, n_tags)
        self.list_tags = nn.Linear(width, n_list_tags)
        self.flags = nn.Linear(2 * width, n_flags)

    def example_inputs(self) -> ExampleInputs:
        per_word, per_frame = {0: "n_words"}, {0: "n_frames"}
        inputs = {
            "words": (torch.randn(7, self.input_width), per_word),
            "positions": (torch.arange(5).repeat(3, 1), {0: "n_frames", 1: "seq_len"}),
            **{
                name: (torch.ones(3, dtype=torch.long), per_frame)
                for name in ("starts", "lengths", "slots", "conventions")
            },
        }
        if self.interaction and isinstance(self.interaction.phrase, PooledPhrase):
            inputs[PHRASES] = (torch.zeros(7, dtype=torch.long), per_word)
        if self.interaction and self.interaction.external:
            inputs[LINKS] = (torch.zeros(7, dtype=torch.long), per_word)
            inputs |= {k: (torch.tensor(v), {0: "n_links"}) for k, v in empty_graphs(2).items()}
        return inputs

    def forward(
        self,
        words: Tensor,
        positions: Tensor,
        starts: Tensor,
        lengths: Tensor,
        slots: Tensor,
        conventions: Tensor,
        phrases: Tensor | None = None,
        links: Tensor | None = None,
        nodes: Tensor | None = None,
        edges: Tensor | None = None,
        parents: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """
        words: (n_words, input_width).
        positions: (n_frames, seq_len), rows of `words`; -1 is padding.
        starts, lengths: (n_frames,), the columns of `positions` that stage one marked.
        slots: (n_frames,), which of its predicate's tuples a frame is.
        The rest is read by the features that are switched on.

        Returns logits for field tags, list tags and being in the relation, each
        (n_frames, seq_len, n), and for the flags, (n_frames, n_flags). In training with
        graphs, their hinge loss follows.
        """
        loss = None
        if self.interaction:
            graphs = {"links": links, "nodes": nodes, "edges": edges, "parents": parents}
            words, loss = self.interaction(words, phrases, **graphs)
        mask = positions >= 0
        column = torch.arange(positions.shape[1], device=positions.device)
        distance = column[None, :] - starts[:, None]
        is_marked = (distance >= 0) & (distance < lengths[:, None])
        # What does not depend on the predicate is computed once a word.
        projected = nn.functional.embedding(positions.clamp(min=0), self.project(words).float())
        marked = is_marked[:, None].float() / lengths[:, None, None] @ projected
        word, word_factor, _, _ = slices(projected, 4)
        _, _, predicate, predicate_factor = slices(marked, 4)
        frame = predicate + (self.slot(slots) + self.convention(conventions))[:, None]
        states = word + word_factor * predicate_factor + frame
        states = states + self.distance(clip_distance(distance, _MAX_DISTANCE))

        if self.word_blocks:
            bias = self.neighbour(column[None, :] - column[:, None])
            for block in self.word_blocks:
                states = block(states, mask, mask, bias)
        relation = self.relation(states)
        keys = is_marked
        if self.word_blocks:
            keys = keys | ((relation[..., 1] > relation[..., 0]) & mask)
        if self.predicate:
            states = self.predicate(states, keys)
        for block in self.predicate_blocks:
            states = block(states, mask, keys)

        states = self.dropout(self.norm(states))
        flags = self.flags(torch.cat([masked_mean(states, m) for m in (is_marked, keys)], -1))
        outputs = (self.tags(states), self.list_tags(states), relation, flags)
        return outputs if loss is None else (*outputs, loss)
