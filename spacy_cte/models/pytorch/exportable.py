"""A PyTorch module as an int8 ONNX graph, and the same weights back again."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

# For each input, in order: an example, and names for its axes of varying length.
ExampleInputs = dict[str, tuple[Tensor, dict[int, str]]]

# Smaller matrices stay in float32: they cost little, and the output layers are among them.
_MIN_QUANTIZED_SIZE = 30_000


def export_module(module: Any) -> tuple[bytes, list[str]]:
    """The graph, and the names of the weights that it holds transposed."""
    graph = _quantize(_fold_transposes(_trace(module)))
    stored = _read_weights(graph)
    transposed = []
    for name, weight in module.state_dict().items():
        if name in stored and weight.ndim == 2:
            errors = [_error(stored[name], w.cpu().numpy()) for w in (weight, weight.T)]
            transposed += [name] * (errors[1] < errors[0])
    return graph.SerializeToString(), transposed


def restore_weights(graph: bytes, transposed: list[str]) -> dict[str, Tensor]:
    """The graph's weights in float32, by their PyTorch names."""
    stored = _read_weights(onnx.load_from_string(graph))
    return {name: torch.tensor(a.T if name in transposed else a) for name, a in stored.items()}


def _error(stored: numpy.ndarray, weight: numpy.ndarray) -> float:
    return float(abs(stored - weight).mean()) if stored.shape == weight.shape else numpy.inf


def _trace(module: Any) -> onnx.ModelProto:
    examples = module.example_inputs()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # notes on packages we do not use
    with warnings.catch_warnings(action="ignore"):
        # Optimising would rename the weights; ONNX Runtime does it when it loads the graph.
        program = torch.onnx.export(
            module.cpu().eval(),
            kwargs={name: tensor for name, (tensor, _) in examples.items()},
            dynamic_shapes={name: axes for name, (_, axes) in examples.items()},
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # These hold stack traces, with the paths of the machine that exported.
    items: list[Any] = [model, model.graph, *model.graph.node, *model.graph.value_info]
    for item in items:
        del item.metadata_props[:]
    return model


def _fold_transposes(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store the weights of linear layers as they are multiplied; only then are they quantized."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    folded = {}
    for node in list(graph.node):
        if node.op_type == "Transpose" and node.input[0] in weights:
            folded[node.output[0]] = node.input[0]
            graph.node.remove(node)
        else:
            node.input[:] = [folded.get(name, name) for name in node.input]
    for name in set(folded.values()):
        weights[name].CopyFrom(
            numpy_helper.from_array(numpy_helper.to_array(weights[name]).T, name)
        )
    del graph.value_info[:]
    return model


def _quantize(model: onnx.ModelProto) -> onnx.ModelProto:
    from onnxruntime.quantization import quantize_dynamic

    large = {t.name for t in model.graph.initializer if numpy.prod(t.dims) >= _MIN_QUANTIZED_SIZE}
    small = [node.name for node in model.graph.node if large.isdisjoint(node.input)]
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            # With all 8 bits, sums overflow on processors without VNNI and change the tuples.
            reduce_range=True,
            nodes_to_exclude=[*small, *(f"{name}_MatMul" for name in small)],
        )
        return onnx.load(path)


def _read_weights(model: onnx.ModelProto) -> dict[str, numpy.ndarray]:
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for name in [key.removesuffix("_quantized") for key in arrays if key.endswith("_quantized")]:
        values, zero, scale = (
            arrays.pop(f"{name}_{x}") for x in ("quantized", "zero_point", "scale")
        )
        arrays[name] = (values.astype("float32") - zero) * scale
    # The quantizer renames the weights that it transposes itself.
    return {name.removesuffix("_Transposed"): array for name, array in arrays.items()}
