"""One pipeline on two backends: PyTorch for training and GPUs, int8 ONNX for a CPU."""

from collections.abc import Iterator
from contextlib import ExitStack
from copy import copy
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_config
from spacy.vocab import Vocab
from thinc.api import Config, Model, get_current_ops

from ..batching import pipe_bounded
from .own_encoder import HasOwnEncoder
from .pytorch import import_torch_module, require_train_extra

GPU_BATCH_SIZE = 512
# In an exported pipeline's meta: the factory and model that each component had before.
_TORCH_COMPONENTS = "torch_components"
_NETWORKS = [f"spacy_cte.{name}Network.v1" for name in ("Parser", "Predicate", "Argument")]
# Shows the quantizer which of a network's channels take large values.
SAMPLE_TEXT = """
The orchard, planted in 1921 by a retired judge, supplies apples, pears and cider to 40 shops.
If the seal is broken, do not use the product; return it to the seller within 14 days.
"We cannot promise a profit this year," the chairman told investors in Madrid on Friday.
Patients who took 20 mg twice daily (n = 112) reported less pain than those given a placebo.
The tenant shall not sublet the premises unless the landlord has agreed in writing.
Has anyone seen the keys that I left on the desk yesterday?
After the war she moved to Chile, where she taught physics and wrote three novels.
Revenue fell 6.5% to $2.3 billion because demand for steel weakened in Asia.
to restart the server, open a terminal and run the script as an administrator
"""


def to_onnx(nlp: Language) -> Language:
    """A copy of a trained pipeline that runs in int8 and needs no PyTorch."""
    encoder: Any = nlp.get_pipe("transformer")
    components, originals = dict(nlp.config.interpolate()["components"]), {}
    for name, settings in components.items():
        if "model" in settings:
            exported = _onnx_config(settings, encoder.model.get_dim("nO"))
            if settings["factory"] == "transformer":
                components[name] = {"factory": "cte_encoder", "model": exported["model"]}
                originals[name] = settings
            else:
                components[name], originals[name] = exported, {"model": settings["model"]}
    fast = _rebuild(nlp, components, nlp.meta | {_TORCH_COMPONENTS: originals})
    for classifier in _classifiers(fast):
        classifier.export(SAMPLE_TEXT)
    pairs = list(_shim_owners(nlp, fast))
    record_peaks = import_torch_module("exportable").record_peaks
    with ExitStack() as stack:
        peaks = [stack.enter_context(record_peaks(source.shims[0].module)) for source, _ in pairs]
        nlp(SAMPLE_TEXT)
    for (source, target), own_peaks in zip(pairs, peaks, strict=True):
        target.shims[0].fill(*source.shims[0].export(own_peaks))
        if "side_inputs" in source.attrs:
            target.attrs["side_inputs"] = source.attrs["side_inputs"]
        else:
            target.set_dim("nO", source.shims[0].module.width)
    return fast


def is_exported(nlp: Language) -> bool:
    return _TORCH_COMPONENTS in nlp.meta


def to_torch(nlp: Language) -> Language:
    """An exported pipeline on PyTorch again, with its weights dequantized."""
    require_train_extra()
    meta = dict(nlp.meta)
    originals = meta.pop(_TORCH_COMPONENTS)
    components = {name: s | originals.get(name, {}) for name, s in nlp.config["components"].items()}
    restored = _rebuild(nlp, components, meta, nlp.vocab)
    if "transformer" in restored.component_names:  # it would keep the vectors of `batch_size` Docs
        component: Any = restored.get_pipe("transformer")
        component.pipe = partial(pipe_bounded, partial(type(component).pipe, component))
    encoders = [
        node for _, p in restored.components for node in _nodes(p) if node.name == "transformer"
    ]
    for source, target in _shim_owners(nlp, restored):
        loaded = target.shims[0].restore(source.shims[0].graph, source.shims[0].cfg)
        if loaded:
            encoder = next(node for node in encoders if target in node.layers)
            encoder.attrs["set_transformer"](encoder, loaded)
    for classifier in _classifiers(restored):
        classifier.shim.prefers_torch = True
    restored._link_components()  # listeners learn their width, which is known only now
    return restored


def for_device(nlp: Language) -> Language:
    """A loaded pipeline, on PyTorch and in large batches if spaCy has been told to use a GPU."""
    if get_current_ops().device_type == "gpu":
        nlp = to_torch(nlp) if is_exported(nlp) else nlp
        nlp.batch_size = max(nlp.batch_size, GPU_BATCH_SIZE)
    return nlp


def _onnx_config(block: Any, width: int) -> Any:
    if not isinstance(block, dict):
        return block
    architecture = block.get("@architectures", "")
    if architecture in _NETWORKS:
        return {"@architectures": "spacy_cte.OnnxNetwork.v1"}
    if "TransformerListener" in architecture:
        return {
            "@architectures": "spacy.Tok2VecListener.v1",
            "width": width,
            "upstream": "transformer",
        }
    if architecture in ("spacy_cte.TransformerEncoder.v1", "spacy_cte.EmbeddedEncoder.v1"):
        return {"@architectures": "spacy_cte.OnnxEncoder.v1", "get_spans": block["get_spans"]}
    return {key: _onnx_config(value, width) for key, value in block.items()}


def _rebuild(
    source: Any, components: dict[str, Any], meta: dict[str, Any], vocab: Vocab | bool = True
) -> Language:
    """A pipeline of the given components, with all of the source's data but its shims."""
    settings = source.config["nlp"] | {"disabled": list(source.disabled)}
    config = Config({"nlp": settings, "components": components})
    target: Any = load_model_from_config(config, meta=meta, vocab=vocab, auto_fill=True)
    target.tokenizer.from_bytes(source.tokenizer.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    for (name, old), (_, new) in zip(source.components, target.components, strict=True):
        if name != "transformer" and hasattr(old, "to_bytes"):
            skipped = ["vocab", "model"]
            new.from_bytes(old.to_bytes(exclude=skipped), exclude=skipped)
        if isinstance(old, HasOwnEncoder):
            new.model.shims[0] = copy(old.shim)
        layers = ([node for node in _nodes(pipe) if node.param_names] for pipe in (old, new))
        for old_layer, new_layer in zip(*layers, strict=True):
            new_layer.from_bytes(old_layer.to_bytes())
        for old_layer, new_layer in zip(_nodes(old), _nodes(new), strict=False):
            if "unseen_classes" in old_layer.attrs:  # the parser's actions that it never took
                new_layer.attrs["unseen_classes"] = set(old_layer.attrs["unseen_classes"])
    return target


def _classifiers(nlp: Language) -> list[HasOwnEncoder]:
    """These have an encoder of their own, and one shim that runs on either backend."""
    return [pipe for _, pipe in nlp.components if isinstance(pipe, HasOwnEncoder)]


def _nodes(pipe: Any) -> list[Model]:
    model = None if isinstance(pipe, HasOwnEncoder) else getattr(pipe, "model", None)
    return list(model.walk(order="dfs_pre")) if isinstance(model, Model) else []


def _shim_owners(*pipelines: Language) -> Iterator[tuple[Any, ...]]:
    """The layers that hold a network, paired across the backends."""
    owners = (
        [node for _, pipe in nlp.components for node in _nodes(pipe) if node.shims]
        for nlp in pipelines
    )
    return zip(*owners, strict=True)
