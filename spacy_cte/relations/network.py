"""The two PyTorch networks. Both score every ordered pair of entities for every label.

Axes: n_windows, n_pieces, n_entities, width. Padding in the inputs is -1.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .recipe import Architecture
from .windows import N_SHAPES, TYPE_PIECES

_PRIOR = -4.0  # in logits: few pairs are related
_N_DISTANCES = 12  # on either side, in steps that grow with the distance
_N_READS = 4  # places in the sentence to which a pair attends
_CASED_LAYERS = 2  # the top layers, which also see each word's shape
_PASSES_AT_ONCE = 32


class RelationNetwork(nn.Module):
    """An encoder like BERT, and the output layers, which are replaced after pre-training."""

    architecture: Architecture

    def __init__(self, transformer: Any, pair_width: int) -> None:
        super().__init__()
        self.transformer, self.pair_width = transformer, pair_width
        self.width = transformer.config.hidden_size
        self.frozen_layers = 0
        self.replace_outputs(1, 1)

    def replace_outputs(self, n_labels: int, n_tags: int) -> None:
        self.output = nn.Linear(self.pair_width, n_labels)
        nn.init.constant_(self.output.bias, _PRIOR)
        self.tagger = nn.Linear(self.width, n_tags)

    def freeze(self, n_layers: int) -> None:
        """Stop training the lowest layers, and with them the embeddings."""
        layers = self.transformer.encoder.layer
        self.frozen_layers = n_layers
        self.transformer.requires_grad_(False)
        layers[self.frozen_layers :].requires_grad_(True)

    def encode_frozen(self, pieces: Tensor) -> Tensor:
        """(n_windows, n_pieces, width): the part of a pass that training cannot change."""
        states = self.transformer.embeddings(input_ids=pieces.clamp(min=0))
        return self._run_layers(slice(self.frozen_layers), states, pieces)

    def _run_layers(self, layers: slice, states: Tensor, pieces: Tensor) -> Tensor:
        mask = (pieces < 0)[:, None, None].to(states.dtype) * -1e4
        for layer in self.transformer.encoder.layer[layers]:
            states = layer(states, mask)
        return states


class PairNetwork(RelationNetwork):
    """All pairs of a window from one pass of the encoder."""

    architecture = "pairs"

    def __init__(self, transformer: Any, width: int = 192, dropout: float = 0.1) -> None:
        super().__init__(transformer, width)
        # On a CPU the encoder's dropout rules out fused attention, and draws many random numbers.
        for module in transformer.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0
        self.shape = nn.Embedding(N_SHAPES, self.width)
        nn.init.zeros_(self.shape.weight)
        self.type_name = nn.Sequential(nn.Linear(self.width, width), nn.GELU())
        self.mention = nn.Linear(2 * self.width, width)
        self.roles = nn.Linear(width, 4 * width)
        self.piece = nn.Linear(self.width, 3 * width + _N_READS)
        self.query = nn.Linear(width, 2 * width)
        self.read_between = nn.Parameter(torch.linspace(4, 0, _N_READS))
        self.distance = nn.Embedding(2 * _N_DISTANCES + 1, width)
        self.order = nn.Embedding(2 * _N_DISTANCES + 1, width)
        nn.init.normal_(self.distance.weight, std=0.2)
        nn.init.normal_(self.order.weight, std=0.2)
        self.join = nn.Linear(4 * width, width)
        self.mix = nn.Linear(4 * width, width)
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(dropout)
        self._first_cased_layer = max(0, len(transformer.encoder.layer) - _CASED_LAYERS)

    def freeze(self, n_layers: int) -> None:
        super().freeze(min(n_layers, self._first_cased_layer))

    def example_inputs(self) -> dict[str, tuple[Tensor, dict[int, str]]]:
        pieces, entities = {1: "n_pieces"}, {1: "n_entities"}
        return {
            "pieces": (torch.arange(9)[None], pieces),
            "shapes": (torch.ones(1, 9, dtype=torch.long), pieces),
            "bounds": (torch.arange(1, 7).reshape(1, 3, 2), entities),
            "types": (torch.ones(1, 3, TYPE_PIECES, dtype=torch.long), entities),
        }

    def forward(
        self,
        pieces: Tensor,
        shapes: Tensor,
        bounds: Tensor,
        types: Tensor,
        wanted: Tensor | None = None,
        frozen: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Logits of pairs (n_windows, n_entities, n_entities, n_labels), and of entity tags
        (n_windows, n_pieces, n_tags). `frozen` is `encode_frozen(pieces)`, if it is known."""
        states = self.encode_frozen(pieces) if frozen is None else frozen
        top = self._first_cased_layer
        states = self._run_layers(slice(self.frozen_layers, top), states, pieces)
        states = states + self.shape(shapes.clamp(min=0))
        states = self.dropout(self._run_layers(slice(top, None), states, pieces))
        entities = self._entities(states, bounds, types)
        pairs = self._pairs(states, entities, pieces, bounds)
        return self.output(self.dropout(pairs)), self.tagger(states)

    def _entities(self, states: Tensor, bounds: Tensor, types: Tensor) -> Tensor:
        """From an entity's pieces, their neighbours, and the pieces of its type's name."""
        places = torch.arange(states.shape[1], device=states.device)
        first, last = bounds[..., :1], bounds[..., 1:]
        inside = ((places >= first) & (places <= last)).to(states.dtype)
        before = (places == first - 1).to(states.dtype)
        mean = inside @ states / inside.sum(-1, keepdim=True).clamp(min=1)
        name = self.transformer.embeddings.word_embeddings(types.clamp(min=0))
        name = nn.functional.layer_norm((name * (types >= 0)[..., None]).sum(2), [self.width])
        return self.dropout(
            self.mention(torch.cat([mean, before @ states], -1)) + self.type_name(name)
        )

    def _pairs(self, states: Tensor, entities: Tensor, pieces: Tensor, bounds: Tensor) -> Tensor:
        head, tail, head_factor, tail_factor = self.roles(entities).chunk(4, -1)
        product = head_factor[:, :, None] * tail_factor[:, None]
        first, last = bounds[..., 0], bounds[..., 1]
        gap = (first[:, None] - last[:, :, None]).clamp(min=0)
        gap = gap - (first[:, :, None] - last[:, None]).clamp(min=0)
        rank = torch.arange(bounds.shape[1], device=bounds.device)
        pairs = head[:, :, None] + tail[:, None] + self.distance(_bucket(gap))
        pairs = pairs + self.order(_bucket(rank - rank[:, None]))
        between, read = self._context(states, entities, pieces, bounds)
        is_forward = (rank > rank[:, None])[..., None]
        parts = [product, read, between * is_forward, between * ~is_forward]
        pairs = nn.functional.gelu(pairs + self.join(torch.cat(parts, -1)))
        # A pair sees its reverse and its rivals, so that the members of a list agree.
        is_real = (first >= 0)[:, :, None] & (first >= 0)[:, None] & (rank != rank[:, None])
        real = pairs * is_real[..., None]
        rivals = [real.amax(axis, keepdim=True).expand_as(pairs) for axis in (1, 2)]
        mixed = self.mix(self.dropout(torch.cat([pairs, pairs.transpose(1, 2), *rivals], -1)))
        return self.norm(pairs + nn.functional.gelu(mixed))

    def _context(
        self, states: Tensor, entities: Tensor, pieces: Tensor, bounds: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For each pair, the mean of the pieces between, and of those to which both attend."""
        width, n_entities = self.pair_width, bounds.shape[1]
        plain, keys, values, salience = self.piece(states).split([width] * 3 + [_N_READS], -1)
        places = torch.arange(states.shape[1], device=states.device)
        between = (places > bounds[:, :, None, 1:]) & (places < bounds[:, None, :, :1])
        between = (between | between.transpose(1, 2)).flatten(1, 2).to(states.dtype)
        mean = between @ plain / between.sum(-1, keepdim=True).clamp(min=1)
        keys, values, heads, tails = (
            x.unflatten(-1, (_N_READS, -1)).transpose(1, 2)
            for x in (keys, values, *self.query(entities).chunk(2, -1))
        )
        keys = keys.transpose(2, 3) * (width / _N_READS) ** -0.5
        bias = (salience.transpose(1, 2) - 1e4 * (pieces < 0)[:, None])[:, :, None]
        scores = ((heads @ keys + bias)[:, :, :, None] + (tails @ keys)[:, :, None]).flatten(2, 3)
        weights = (scores + self.read_between[:, None, None] * between[:, None]).softmax(-1)
        read = (weights @ values).transpose(1, 2).flatten(2)
        grid = (-1, n_entities, n_entities, width)
        return mean.reshape(grid), read.reshape(grid)


class MarkerNetwork(RelationNetwork):
    """One pass a pair, with four markers around its entities (Baldini Soares et al. 2019).

    A linear layer reads the two start markers. Entity types are not used.
    """

    architecture = "markers"

    def __init__(self, transformer: Any) -> None:
        super().__init__(transformer, 2 * transformer.config.hidden_size)
        self.markers = nn.Embedding(4, self.width)
        nn.init.normal_(self.markers.weight, std=transformer.config.initializer_range)

    def freeze(self, n_layers: int) -> None:
        """The markers learn through every layer, so none can be skipped."""
        super().freeze(0)
        self.transformer.embeddings.requires_grad_(True)

    def forward(
        self, pieces: Tensor, bounds: Tensor, wanted: Tensor, **unused: Tensor
    ) -> tuple[Tensor, Tensor]:
        """As `PairNetwork`, for the `wanted` pairs. It finds no entities."""
        logits = torch.zeros(*wanted.shape, self.output.out_features, device=pieces.device)
        for chunk in wanted.nonzero().split(_PASSES_AT_ONCE) if wanted.any() else ():
            marked = [self._mark(pieces[w], bounds[w, [h, t]]) for w, h, t in chunk.tolist()]
            vectors, starts = zip(*marked, strict=True)
            mask = pad_sequence([v.new_ones(len(v)) for v in vectors], batch_first=True)
            states = self.transformer(
                inputs_embeds=pad_sequence(list(vectors), batch_first=True), attention_mask=mask
            ).last_hidden_state
            rows = torch.arange(len(chunk), device=pieces.device)[:, None]
            read = states[rows, torch.stack(starts)].flatten(1)
            logits[tuple(chunk.T)] = self.output(read).float()
        return logits, self.tagger(torch.zeros(*pieces.shape, self.width, device=pieces.device))

    def _mark(self, pieces: Tensor, bounds: Tensor) -> tuple[Tensor, Tensor]:
        """The embeddings of one pass, and the positions of its start markers."""
        vectors = self.transformer.embeddings.word_embeddings(pieces[pieces >= 0])
        beside = bounds + torch.tensor([-0.25, 0.25], device=bounds.device)
        places = torch.cat([beside.flatten(), torch.arange(len(vectors), device=bounds.device)])
        order = places.argsort(stable=True)
        return torch.cat([self.markers.weight, vectors])[order], order.argsort()[[0, 2]]


def _bucket(distance: Tensor) -> Tensor:
    steps = (torch.log2(distance.abs() + 1.0) * 2 + 0.01).long().clamp(max=_N_DISTANCES)
    return steps * distance.sign() + _N_DISTANCES
