"""What a GPU does differently, as far as a CPU can show it."""

from types import SimpleNamespace

import numpy
import pytest
import spacy
import torch
from test_shipped import TEXTS
from thinc.api import NumpyOps

import en_cte
from spacy_cte.models import backends
from spacy_cte.models.onnx import OnnxShim
from spacy_cte.models.pytorch import encoder, shims
from spacy_cte.models.pytorch.exportable import export_module, record_peaks
from spacy_cte.models.pytorch.features import ExternalFeature
from spacy_cte.models.pytorch.networks import PredicateNetwork
from spacy_cte.models.pytorch.precision import Autocast


def test_a_gpu_puts_the_package_and_a_saved_extractor_on_pytorch(monkeypatch):
    monkeypatch.setattr(backends, "get_current_ops", lambda: SimpleNamespace(device_type="gpu"))
    host = spacy.blank("en")
    extractor = host.add_pipe("cte").from_disk(en_cte.PIPELINE)
    for nlp in spacy.load("en_cte"), extractor.pipeline:
        assert not backends.is_exported(nlp) and nlp.batch_size == backends.GPU_BATCH_SIZE
    assert host(TEXTS[0])._.tuples[0].negated
    assert backends.is_exported(en_cte.load(backend="onnx"))


def test_half_precision_changes_no_tuple(monkeypatch):
    nlp = en_cte.load(backend="torch")
    full = [item for doc in nlp.pipe(TEXTS) for item in doc._.tuples]
    monkeypatch.setattr(shims, "inference_type", lambda module: torch.float16)  # as on a GPU
    half = [item for doc in nlp.pipe(TEXTS) for item in doc._.tuples]
    assert [item.text for item in half] == [item.text for item in full]
    assert 0 < max(abs(a.confidence - b.confidence) for a, b in zip(half, full, strict=True)) < 0.01


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_network_that_ran_in_16_bits_exports_a_graph_that_runs(dtype):
    network = PredicateNetwork(input_width=8, n_conventions=1, n_slots=199, width=200)
    network.convention.to(dtype)  # so that the last layer's input has 16 bits
    inputs = {name: tensor for name, (tensor, _) in network.example_inputs().items()}
    with record_peaks(network) as peaks:
        (expected,) = Autocast(network, dtype)(**inputs)
    shim = OnnxShim()
    shim.fill(*export_module(network.float(), peaks))
    (actual,), _ = shim({name: tensor.numpy() for name, tensor in inputs.items()}, False)
    assert peaks and abs(actual - expected.detach().numpy()).max() < 0.1


def test_the_graph_feature_does_not_overflow_in_half_precision():
    torch.manual_seed(0)
    sizes = {"node_width": 5, "width": 8, "n_views": 1, "n_layers": 1, "margin": 1.0}
    layer = ExternalFeature(2, dropout=0.0, **sizes).eval()
    bias = layer.graph.generator.node.bias.data
    bias[:8], bias[8:] = 3.0, -9.0  # narrow Gaussians, far from zero
    graph = torch.randn(1, 3, 5), torch.randn(1, 3, 5), torch.tensor([[0, 0, 1]])
    inputs = torch.randn(2, 6), torch.tensor([0, 0]), *graph
    with torch.autocast("cpu", torch.float16):
        half, _ = layer(*inputs)
    assert torch.equal(half, layer(*inputs)[0])


@pytest.mark.filterwarnings("ignore:__array__ implementation")
def test_the_onnx_layers_take_and_give_the_arrays_of_another_device():
    class DeviceOps(NumpyOps):  # tensors stand in for CuPy's arrays
        def asarray(self, data, dtype=None):
            return torch.as_tensor(data)

    nlp = en_cte.load()
    model = nlp.get_pipe("transformer").model
    model.ops = DeviceOps()
    (vectors,) = model.predict([nlp.make_doc("It rains")])
    assert isinstance(vectors, torch.Tensor)
    network = nlp.get_pipe("cte_predicate").model.get_ref("network")
    words = torch.nn.functional.pad(vectors, (0, 6))
    (logits,) = network.predict({"words": words, "conventions": numpy.zeros(2, "int64")})
    assert (logits.argmax(1) > 0).tolist() == [False, True]


def test_batching_by_length_changes_no_vector(monkeypatch):
    nlp = en_cte.load(backend="torch", disable=["doc_cleaner"])
    whole = nlp(" ".join(TEXTS))._.trf_data.tensors[0]
    monkeypatch.setattr(encoder, "_BATCH_PIECES", 25)
    parts = nlp(" ".join(TEXTS))._.trf_data.tensors[0]
    is_padding = ~parts.any(axis=2)
    assert 0 < is_padding.sum() < is_padding.size / 2
    assert abs(parts - whole)[~is_padding].max() < 1e-4
