"""A network from the hub, and its stored forms: float32 weights, or an int8 ONNX graph."""

import json
from typing import Any

import safetensors.torch
import torch
from thinc.api import get_torch_default_device
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..models.pytorch.exportable import export_module, record_peaks, restore_weights
from .network import MarkerNetwork, PairNetwork, RelationNetwork
from .recipe import Architecture
from .windows import MAX_PIECES, Window, stack_windows

Stored = dict[str, Any]
_NETWORKS: dict[str, Any] = {"pairs": PairNetwork, "markers": MarkerNetwork}


def from_hub(
    encoder: str, architecture: Architecture, seed: int | None = None
) -> tuple[RelationNetwork, Tokenizer]:
    """An untrained network on a pre-trained encoder, given by its name or folder."""
    if architecture not in _NETWORKS:
        raise ValueError(f'architecture must be "pairs" or "markers", not {architecture!r}.')
    transformer = AutoModel.from_pretrained(encoder)
    config = transformer.config
    if config.model_type != "bert" or config.max_position_embeddings < MAX_PIECES + 4:
        raise ValueError(f"{encoder} is not a BERT encoder of at least {MAX_PIECES + 4} positions.")
    tokenizer = AutoTokenizer.from_pretrained(encoder).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if seed is not None:
        torch.manual_seed(seed)
    return _build(transformer, architecture), tokenizer


def store(network: RelationNetwork, tokenizer: Tokenizer) -> Stored:
    weights = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
    return _describe(network, tokenizer) | {"weights": safetensors.torch.save(weights)}


def export(network: RelationNetwork, tokenizer: Tokenizer, sample: list[Window]) -> Stored:
    """`sample` shows the quantizer which channels take large values."""
    if not isinstance(network, PairNetwork):
        raise ValueError('Only the "pairs" architecture can be exported to ONNX.')
    network.cpu().eval().transformer.set_attn_implementation("eager")
    with record_peaks(network) as peaks, torch.no_grad():
        for window in sample:
            network(**{name: torch.as_tensor(a) for name, a in stack_windows([window]).items()})
    graph, details = export_module(network, peaks)
    return _describe(network, tokenizer) | {"graph": graph, "details": details}


def restore(stored: Stored) -> RelationNetwork:
    """The network of either stored form, in float32."""
    config = AutoConfig.for_model(**json.loads(stored["config"]))
    network = _build(AutoModel.from_config(config), stored["architecture"])
    network.replace_outputs(*stored["sizes"])
    if "graph" in stored:
        weights = restore_weights(stored["graph"], stored["details"])
    else:
        weights = safetensors.torch.load(stored["weights"])
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    return network.to(get_torch_default_device())


def _build(transformer: Any, architecture: str) -> RelationNetwork:
    transformer.pooler = None  # nothing reads it
    return _NETWORKS[architecture](transformer).to(get_torch_default_device()).eval()


def _describe(network: RelationNetwork, tokenizer: Tokenizer) -> Stored:
    return {
        "architecture": network.architecture,
        "config": network.transformer.config.to_json_string(),
        "tokenizer": tokenizer.to_str(),
        "sizes": [network.output.out_features, network.tagger.out_features],
    }
