"""A network from the hub, and its stored forms: float32 weights, or an int8 ONNX graph."""

import json
from typing import Any

import safetensors.torch
import torch
from thinc.api import get_torch_default_device
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..models.pytorch.exportable import export_module, record_peaks, restore_weights
from .learner import Learner
from .network import MarkerNetwork, PairNetwork, RelationNetwork
from .recipe import Architecture
from .weights import Parts, Weights
from .windows import MAX_PIECES, Window, stack_windows

_NETWORKS: dict[str, Any] = {"pairs": PairNetwork, "markers": MarkerNetwork}


def from_hub(encoder: str, architecture: Architecture, seed: int | None = None) -> Learner:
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
    return Learner(_build(transformer, architecture).to(get_torch_default_device()), tokenizer)


def store(learner: Learner) -> Parts:
    weights = {name: tensor.cpu() for name, tensor in learner.network.state_dict().items()}
    return _describe(learner) | {"weights": safetensors.torch.save(weights)}


def export(learner: Learner, sample: list[Window]) -> Parts:
    """`sample` shows the quantizer which channels take large values."""
    network = learner.network
    if not isinstance(network, PairNetwork):
        raise ValueError('Only the "pairs" architecture can be exported to ONNX.')
    network.cpu().eval().transformer.set_attn_implementation("eager")
    with record_peaks(network) as peaks, torch.no_grad():
        for window in sample:
            network(**{name: torch.as_tensor(a) for name, a in stack_windows([window]).items()})
    graph, details = export_module(network, peaks)
    return _describe(learner) | {"graph": graph, "details": details}


def restore(weights: Weights) -> Learner:
    """The network of either stored form, in float32."""
    parts = weights.parts
    with weights.decoding():
        config = AutoConfig.for_model(**json.loads(parts["config"]))
        network = _build(AutoModel.from_config(config), parts["architecture"])
        network.replace_outputs(*parts["sizes"])
        if "graph" in parts:
            tensors = restore_weights(parts["graph"], parts["details"])
        else:
            tensors = safetensors.torch.load(parts["weights"])
        network.load_state_dict({name: tensors[name] for name in network.state_dict()})
    return Learner(network.to(get_torch_default_device()), weights.tokenizer)


def _build(transformer: Any, architecture: str) -> RelationNetwork:
    transformer.pooler = None  # nothing reads it
    return _NETWORKS[architecture](transformer).eval()


def _describe(learner: Learner) -> Parts:
    network = learner.network
    return {
        "architecture": network.architecture,
        "config": network.transformer.config.to_json_string(),
        "tokenizer": learner.tokenizer.to_str(),
        "sizes": [network.output.out_features, network.tagger.out_features],
    }
