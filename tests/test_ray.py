import secrets
import socket
import subprocess
import sys

import pytest
from traps import Traps, write_documents

from spacy_cte.documents.batches import make_batches
from spacy_cte.documents.extractor import Crash, Extractor, PipelineSettings
from spacy_cte.documents.passages import Document, Passage
from spacy_cte.documents.runner import extract_files
from spacy_cte.documents.running import cluster


@pytest.fixture(scope="module")
def traps(tmp_path_factory):
    return Traps(tmp_path_factory.mktemp("traps"))


@pytest.fixture(scope="module")
def address(traps):
    """A cluster of two nodes with one CPU each, which never looks beyond loopback."""
    environment = traps.environment | {
        "ORT_DISABLE_TELEMETRY": "1",
        "RAY_AUTH_TOKEN": secrets.token_hex(),  # else Ray would write one in the home folder
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: keep to loopback
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before it was configured"
        # That server asks cloud metadata services where it runs, even with statistics off.
        patch.setattr(node.Node, "start_api_server", lambda *args, **kwargs: None)
        nodes = Cluster()
        try:
            for _ in range(2):
                nodes.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
            assert nodes.address.startswith("127.0.0.1:")
            yield nodes.address
        finally:
            nodes.shutdown()


def test_two_nodes_give_the_local_output_though_a_worker_is_killed(address, traps, tmp_path):
    cues = dict.fromkeys(range(16), "Dawdle") | {8: "Killonce"}
    folder = write_documents(tmp_path / "in", cues, 16)
    command = [sys.executable, "-m", "spacy_cte", "extract", folder, "-m", traps.model]
    command += ["-o", tmp_path / "ray.jsonl", "--ray", address]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    report = extract_files([folder], tmp_path / "local.jsonl")
    assert (result.returncode, result.stdout) == (0, "") and "Traceback" not in result.stderr
    assert result.stderr.splitlines()[-1] == report.summary()
    assert (traps.state / "killed").exists() and report.records >= 16
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    pipelines = {tuple(call[:3]) for call in traps.calls()}
    assert len({node for _, node, _ in pipelines}) == 2
    assert len({process for process, _, _ in pipelines}) == len(pipelines) <= 3


def test_ray_does_not_retry_a_fatal_document_for_ever(address, traps):
    batches = list(make_batches([Passage(Document("id", "-"), 0, "Killalways sold the boat.")]))
    with cluster.connect(address, gpu=False):
        extractor = Extractor(PipelineSettings(str(traps.model)))
        [(_, reply)] = cluster.run_on_ray(batches, extractor, 1)
    assert isinstance(reply, Crash)  # which the runner treats as it does a local one


def test_gpus_that_the_cluster_lacks_are_not_waited_for(address):
    with pytest.raises(ValueError, match="has no GPU"), cluster.connect(address, gpu=True):
        pass


def test_a_worker_with_another_model_refuses(traps, monkeypatch):
    monkeypatch.setattr("threadpoolctl.threadpool_limits", lambda limit: None)
    fault = Extractor(PipelineSettings(str(traps.model))).start("another digest")
    assert "differs" in str(fault)


def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        for wrong, message in [
            (f"127.0.0.1:{port}", "No Ray cluster answers"),
            (f"ray://127.0.0.1:{port}", "HOST:PORT"),
            ("127.0.0.1:port", "HOST:PORT"),
        ]:
            with pytest.raises((OSError, ValueError), match=message), cluster.connect(wrong, False):
                pass


def test_without_ray_the_install_line_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ImportError, match=r"pip install '\.\[ray\]'"), cluster.connect("", False):
        pass
