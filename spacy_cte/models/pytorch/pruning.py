"""A smaller BERT from a trained one."""

from typing import Any

import numpy
from torch import nn


def prune(transformer: Any, n_layers: int, kept_units: float) -> None:
    """Keep evenly spaced layers, and in each the share of feed-forward units that weighs most."""
    layers, config = transformer.encoder.layer, transformer.config
    kept = numpy.linspace(0, len(layers) - 1, min(n_layers, len(layers))).round().astype(int)
    transformer.encoder.layer = nn.ModuleList(layers[i] for i in kept)
    config.num_hidden_layers = len(kept)
    config.intermediate_size = round(config.intermediate_size * kept_units)
    for layer in transformer.encoder.layer:
        first, second = layer.intermediate.dense, layer.output.dense
        importance = first.weight.norm(dim=1) * second.weight.norm(dim=0)
        units = importance.topk(config.intermediate_size).indices.sort().values
        first.weight, first.bias = (
            nn.Parameter(first.weight[units]),
            nn.Parameter(first.bias[units]),
        )
        second.weight = nn.Parameter(second.weight[:, units])
        first.out_features = second.in_features = len(units)
