"""Context-specific external features (Xue et al. 2023, sections 3.3 and A.3).

A graph is a tree around a linked entity, which is its node 0. `parents` holds each node's
parent, or -1 for padding, and `edges` the vector of the property that leads to the node.
"""

import torch
from torch import Tensor, nn

from .attention import HIDDEN_SCORE

_MIN_DEVIATION = 1e-2


def gaussian_divergences(mean: Tensor, deviation: Tensor) -> Tensor:
    """KL(i ‖ j) between diagonal Gaussians (equation 4): (..., n, width) to (..., n, n)."""
    precision, log_deviation = deviation**-2, deviation.log().sum(-1)
    # The square (mean_i - mean_j)² is multiplied out, so no (n, n, width) tensor is made.
    cross = (deviation**2 + mean**2) @ precision.mT - 2 * mean @ (mean * precision).mT
    quadratic = cross + (mean**2 * precision).sum(-1)[..., None, :]
    logs = log_deviation[..., None, :] - log_deviation[..., :, None]
    return (logs + (quadratic - mean.shape[-1]) / 2).clamp(min=0)


class GaussianGenerator(nn.Module):
    """One weighted, directed graph for each view, depending on the sentence (equations 2-4)."""

    def __init__(self, width: int, sentence_width: int, n_views: int) -> None:
        super().__init__()
        self.n_views = n_views
        self.node = nn.Linear(width, 2 * n_views * width)
        self.sentence = nn.Linear(sentence_width, 2 * n_views * width, bias=False)

    def forward(self, nodes: Tensor, sentences: Tensor) -> Tensor:
        """nodes: (n_links, n_nodes, width). Returns (n_links, n_views, n_nodes, n_nodes)."""
        joint = self.node(nodes) + self.sentence(sentences)[:, None]
        mean, raw = joint.unflatten(-1, (2, self.n_views, -1)).permute(2, 0, 3, 1, 4).unbind(0)
        return gaussian_divergences(mean, nn.functional.softplus(raw) + _MIN_DEVIATION)


class GraphAttention(nn.Module):
    """One layer of KBGAT (Nathani et al. 2019), with the views as its adjacency matrices.

    The message from j to i is a linear map of node i, node j and the property between them.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.nodes = nn.Linear(width, 2 * width)
        self.edge = nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 1)

    def forward(self, nodes: Tensor, pair_edges: Tensor, views: Tensor, mask: Tensor) -> Tensor:
        """pair_edges: (n_links, n_nodes, n_nodes, width); mask: True for real nodes."""
        own, other = self.nodes(nodes).chunk(2, -1)
        messages = own[:, :, None] + other[:, None, :] + self.edge(pair_edges)
        scores = nn.functional.leaky_relu(self.score(messages)[..., 0], 0.2)
        # An edge's weight multiplies its attention. It is 1 + KL, since a node has no
        # divergence from itself and may have no neighbour.
        logits = scores[:, None] + (1 + views).log()
        attention = logits.masked_fill(~mask[:, None, None], HIDDEN_SCORE).softmax(-1).mean(1)
        return nodes + nn.functional.elu((attention[..., None] * messages).sum(2))


def hinge_loss(nodes: Tensor, edges: Tensor, parents: Tensor, margin: float) -> Tensor:
    """KBGAT's objective: parent + property lies nearer to the child than to another node.

    Summed over true triples, each with the mean over all its corruptions.
    """
    position = torch.arange(parents.shape[1], device=parents.device)
    is_real = parents >= 0
    heads = nodes.gather(1, parents.clamp(min=0)[..., None].expand_as(nodes))
    distances = ((heads + edges)[:, :, None] - nodes[:, None, :]).abs().mean(-1)
    violations = (distances.diagonal(dim1=1, dim2=2)[..., None] - distances + margin).relu()
    counted = (is_real & (position > 0))[..., None] & is_real[:, None]
    counted = counted & (position[:, None] != position)
    return ((violations * counted).sum(-1) / counted.sum(-1).clamp(min=1)).sum()


class GraphEncoder(nn.Module):
    """A vector for each linked entity."""

    def __init__(
        self,
        *,
        node_width: int,
        sentence_width: int,
        width: int,
        n_views: int,
        n_layers: int,
        margin: float,
    ) -> None:
        super().__init__()
        self.margin = margin
        self.node = nn.Sequential(nn.LayerNorm(node_width), nn.Linear(node_width, width))
        self.edge = nn.Sequential(nn.LayerNorm(node_width), nn.Linear(node_width, width))
        self.generator = GaussianGenerator(width, sentence_width, n_views)
        self.layers = nn.ModuleList(GraphAttention(width) for _ in range(n_layers))

    def forward(
        self, nodes: Tensor, edges: Tensor, parents: Tensor, sentences: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """Returns (n_links, width), and in training the hinge loss."""
        nodes, edges = self.node(nodes), self.edge(edges)
        position = torch.arange(parents.shape[1], device=parents.device)
        is_child = (parents[:, None, :] == position[:, None]) & (position > 0)
        downward = is_child[..., None] * edges[:, None]
        pair_edges = downward - downward.transpose(1, 2)  # a property read backwards is negated
        views = self.generator(nodes, sentences)
        for layer in self.layers:
            nodes = layer(nodes, pair_edges, views, parents >= 0)
        loss = hinge_loss(nodes, edges, parents, self.margin) if self.training else None
        return nodes[:, 0], loss
