"""A PyTorch module as an int8 ONNX graph, and the same weights back again."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

# For each input, in order: an example, and names for its axes of varying length.
ExampleInputs = dict[str, tuple[Tensor, dict[int, str]]]

# Smaller matrices stay in float32: they cost little, and the output layers are among them.
_MIN_QUANTIZED_SIZE = 30_000
_MIN_PEAK = 0.25  # a channel that was silent on the sample text may not be on other text


Peaks = dict[str, numpy.ndarray]  # by weight: the largest value that each of its inputs took


@contextmanager
def record_peaks(module: nn.Module) -> Iterator[Peaks]:
    """Watch the linear layers that will be quantized, while the module runs on some text."""
    peaks: Peaks = {}

    def record(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peak = inputs[0].detach().abs().flatten(0, -2).amax(0).float().cpu().numpy()
        peaks[name] = numpy.maximum(peaks.get(name, _MIN_PEAK), peak)

    with ExitStack() as hooks:
        for name, layer in module.named_modules():
            if isinstance(layer, nn.Linear) and layer.weight.numel() >= _MIN_QUANTIZED_SIZE:
                hooks.enter_context(
                    layer.register_forward_pre_hook(partial(record, f"{name}.weight"))
                )
        yield peaks


def export_module(module: Any, peaks: Peaks) -> tuple[bytes, dict[str, Any]]:
    """The graph, and how its weights differ from the module's.

    A few input channels are far larger than the rest, and would take all of int8's range.
    Each channel is divided by the root of its peak, and its weights are multiplied by that
    (SmoothQuant, Xiao et al. 2023).
    """
    scales = {name: numpy.sqrt(peak) for name, peak in peaks.items()}
    weights = {
        name: w.cpu().numpy() * scales.get(name, 1) for name, w in module.state_dict().items()
    }
    graph = _quantize(_smooth(_fold_transposes(_trace(module), weights), scales))
    stored = _read_weights(graph)
    transposed = [
        name
        for name, weight in weights.items()
        if name in stored and _error(stored[name], weight.T) < _error(stored[name], weight)
    ]
    return graph.SerializeToString(), {"transposed": transposed, "scales": scales}


def restore_weights(graph: bytes, details: dict[str, Any]) -> dict[str, Tensor]:
    """The graph's weights in float32, by their PyTorch names."""
    return {
        name: torch.tensor(
            (a.T if name in details["transposed"] else a) / details["scales"].get(name, 1)
        )
        for name, a in _read_weights(onnx.load_from_string(graph)).items()
    }


def _error(stored: numpy.ndarray, weight: numpy.ndarray) -> float:
    return float(abs(stored - weight).mean()) if stored.shape == weight.shape else numpy.inf


@contextmanager
def _without_warnings() -> Iterator[None]:
    """The exporter and the quantizer advise on packages and steps that do not apply here."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)


def _trace(module: Any) -> onnx.ModelProto:
    examples = module.example_inputs()
    with _without_warnings():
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


def _fold_transposes(model: onnx.ModelProto, weights: dict[str, numpy.ndarray]) -> onnx.ModelProto:
    """Put in the weights, those of linear layers as they are multiplied: else they stay float."""
    graph, folded = model.graph, {}
    for node in list(graph.node):
        if node.op_type == "Transpose" and node.input[0] in weights:
            folded[node.output[0]] = node.input[0]
            graph.node.remove(node)
        else:
            node.input[:] = [folded.get(name, name) for name in node.input]
    for tensor in graph.initializer:
        if (weight := weights.get(tensor.name)) is not None:
            weight = weight.T if tensor.name in folded.values() else weight
            tensor.CopyFrom(numpy_helper.from_array(weight, tensor.name))
    del graph.value_info[:]
    return model


def _smooth(model: onnx.ModelProto, scales: dict[str, numpy.ndarray]) -> onnx.ModelProto:
    """Divide the inputs of the scaled weights. Layers that share an input have equal scales."""
    graph, smoothed = model.graph, set[str]()
    for position, node in enumerate(list(graph.node)):
        if node.op_type in ("MatMul", "Gemm") and node.input[1] in scales:
            source, factor = node.input[0], f"{node.input[0]}_factor"
            node.input[0] = f"{source}_smoothed"
            if source not in smoothed:
                graph.initializer.append(numpy_helper.from_array(1 / scales[node.input[1]], factor))
                multiply = onnx.helper.make_node("Mul", [source, factor], node.input[:1], factor)
                graph.node.insert(position + len(smoothed), multiply)
                smoothed.add(source)
    return model


def _quantize(model: onnx.ModelProto) -> onnx.ModelProto:
    from onnxruntime.quantization import quantize_dynamic

    large = {t.name for t in model.graph.initializer if numpy.prod(t.dims) >= _MIN_QUANTIZED_SIZE}
    small = [node.name for node in model.graph.node if large.isdisjoint(node.input)]
    with TemporaryDirectory() as folder, _without_warnings():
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
