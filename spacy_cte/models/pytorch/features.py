"""The features of the interaction-aware network (Xue et al. 2023, section 3.4).

Each takes the multi-grained encoder's vectors, a row a word, and has a `width`.
"""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn

from .graph import GraphEncoder

# Where each part lies in a word's row, in encoder widths.
HIDDEN, WORD, SENTENCE, TAGGED_PHRASE = range(4)
MakeFeature = Callable[..., Any]


def _part(words: Tensor, index: int, width: int) -> Tensor:
    return words[:, index * width : (index + 1) * width]


class EncoderPart(nn.Module):
    """The word, sentence or tagged-phrase feature, which the encoder has computed."""

    def __init__(self, encoder_width: int, *, part: int) -> None:
        super().__init__()
        self.part, self.width = part, encoder_width
        self.norm = nn.LayerNorm(encoder_width)

    def forward(self, words: Tensor, phrases: Tensor | None = None) -> Tensor:
        return self.norm(_part(words, self.part, self.width))


class PooledPhrase(nn.Module):
    """For each word the mean over its phrase, or zeros (equation 5 without a second pass)."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.width = encoder_width

    def forward(self, words: Tensor, phrases: Tensor) -> Tensor:
        """phrases: (n_words,), the number of each word's phrase, or -1."""
        together = ((phrases[:, None] == phrases) & (phrases >= 0)).to(words.dtype)
        sizes = together.sum(1, keepdim=True).clamp(min=1)
        return together @ _part(words, HIDDEN, self.width) / sizes


class ExternalFeature(nn.Module):
    """For each word the vector of its linked entity, or zeros."""

    def __init__(self, encoder_width: int, *, width: int, dropout: float, **sizes: Any) -> None:
        super().__init__()
        self.encoder_width, self.width, self.dropout = encoder_width, width, dropout
        self.graph = GraphEncoder(sentence_width=encoder_width, width=width, **sizes)

    def forward(
        self, words: Tensor, links: Tensor, nodes: Tensor, edges: Tensor, parents: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """links: (n_words,), the row of each word's graph, or -1."""
        # The divergences are differences of large sums, which 16 bits cannot hold.
        device = words.device.type
        is_mixed = torch.is_autocast_enabled(device)  # never in an export, whose graph stays flat
        with torch.autocast(device, enabled=False) if is_mixed else nullcontext():
            rows = torch.arange(nodes.shape[0], device=links.device)
            member = (links[:, None] == rows).to(words.dtype)
            sizes = member.sum(0)[:, None].clamp(min=1)
            sentences = member.T @ _part(words, SENTENCE, self.encoder_width) / sizes
            vectors, loss = self.graph(nodes, edges, parents, sentences)
            if self.training:
                # Knowledge dropout. A dropped link looks like no link, so nothing is rescaled.
                vectors = vectors * (torch.rand_like(sizes) >= self.dropout)
            return member @ vectors, loss


class ResidualFusion(nn.Module):
    """ResEMFH (equations 6-9): factorised high-order pooling, in blocks with residuals."""

    def __init__(
        self, input_widths: list[int], *, width: int, n_factors: int, n_blocks: int, dropout: float
    ) -> None:
        super().__init__()
        self.width, self.n_blocks = width, n_blocks
        self.projections = nn.ModuleList(
            nn.Linear(input_width, n_blocks * width * n_factors) for input_width in input_widths
        )
        for projection in self.projections:
            # A word without a phrase or a link would otherwise zero the whole product.
            nn.init.ones_(projection.get_parameter("bias"))
        self.dropout = nn.Dropout(dropout)

    def forward(self, features: list[Tensor]) -> Tensor:
        product: Any = 1
        for projection, feature in zip(self.projections, features, strict=True):
            product = product * projection(feature).float()
        expanded: Any = 1
        squeezed: Any = 0
        outputs = []
        for factors in product.chunk(self.n_blocks, -1):
            expanded = self.dropout((expanded * factors).tanh())
            pooled = expanded.unflatten(-1, (self.width, -1)).sum(-1)
            rooted = pooled / (pooled.abs() + 1e-3).sqrt()  # a signed root with a finite slope
            squeezed = squeezed + nn.functional.normalize(rooted, dim=-1)
            outputs.append(squeezed)
        return torch.stack(outputs).mean(0)


class Interaction(nn.Module):
    """Joins the last layer and plain columns with each feature that is switched on."""

    def __init__(
        self,
        input_width: int,
        *,
        encoder_width: int,
        word: MakeFeature | None,
        sentence: MakeFeature | None,
        phrase: MakeFeature | None,
        external: MakeFeature | None,
        fusion: MakeFeature | None,
    ) -> None:
        super().__init__()
        self.word, self.sentence, self.phrase, self.external = (
            make and make(encoder_width) for make in (word, sentence, phrase, external)
        )
        features: list[Any] = [
            f for f in (self.word, self.sentence, self.phrase, self.external) if f
        ]
        n_parts = TAGGED_PHRASE + isinstance(self.phrase, EncoderPart)
        self.encoder_width, self.plain_start = encoder_width, n_parts * encoder_width
        if not 0 <= input_width - self.plain_start < encoder_width:
            raise ValueError(
                f"The features need {n_parts} parts of width {encoder_width}, but a word has "
                f"{input_width} columns. Set multi_grained = true on the transformer's model; "
                "tagged phrases also need the head's phrases layer."
            )
        if fusion and not features:
            raise ValueError("Fusion needs at least one feature to fuse.")
        widths = [feature.width for feature in features]
        self.fusion = fusion and fusion(widths)
        widths += [self.fusion.width] if self.fusion else []
        self.width = encoder_width + input_width - self.plain_start + sum(widths)

    def forward(
        self, words: Tensor, phrases: Tensor | None = None, **graphs: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """Returns (n_words, width), and in training the graphs' hinge loss."""
        features = [
            layer(words, phrases) for layer in (self.word, self.sentence, self.phrase) if layer
        ]
        loss = None
        if self.external:
            external, loss = self.external(words, **graphs)
            features.append(external)
        if self.fusion:
            features.append(self.fusion(features))
        plain = [_part(words, HIDDEN, self.encoder_width), words[:, self.plain_start :]]
        return torch.cat([*plain, *(feature.float() for feature in features)], -1), loss


class PredicateFeature(nn.Module):
    """Adds the predicate's mean vector to every word, and whether the word is part of it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean = nn.Linear(width, width)
        self.position = nn.Embedding(2, width)
        nn.init.normal_(self.position.weight, std=0.1)

    def forward(self, states: Tensor, in_predicate: Tensor) -> Tensor:
        """states: (n_frames, seq_len, width); in_predicate: booleans, (n_frames, seq_len)."""
        mean = self.mean(masked_mean(states, in_predicate))
        return states + mean[:, None] + self.position(in_predicate.long())


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
