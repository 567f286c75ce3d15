"""Extraction on a Ray cluster. Only this machine reads the inputs and writes the output."""

import logging
import os
import pickle
import socket
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from spacy.util import minibatch

from ..batches import Batch
from ..extractor import Crash, Extractor, PipelineSettings, Reply

# Ray Data cannot stream from its driver, so the input goes in rounds, each a Dataset. A round is
# about three minutes of work, beside which the start of its workers is small.
ROUND_PER_WORKER = 500  # batches
MAX_ROUND = 20_000
_CONNECT_SECONDS = 10


@contextmanager
def connect(address: str, gpu: bool) -> Iterator[int]:
    """Joins a running cluster, and yields its number of CPUs or GPUs."""
    if not (find_spec("ray") and find_spec("pyarrow")):
        raise ImportError("--ray needs Ray Data. In a clone of en-cte: pip install '.[ray]'")
    _check_reachable(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray
    import ray.data

    is_ours = not ray.is_initialized()
    if is_ours:
        # Ray prints a worker's death on standard output, among the records, and has no option.
        ray._private.worker._worker_logs_enabled = False
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    try:
        with _quiet("ray.data"):
            kind = "GPU" if gpu else "CPU"
            if not (capacity := int(ray.cluster_resources().get(kind, 0))):
                raise ValueError(f"The Ray cluster at {address} has no {kind}.")
            yield capacity
    except (ray.exceptions.RayError, ray.data.exceptions.SystemException) as error:
        cause = str(error).strip().splitlines()[-1:] or [type(error).__name__]
        raise OSError(f"The Ray cluster at {address} failed: {cause[0]}") from error
    finally:
        if is_ours:
            ray.shutdown()
            ray._private.worker._worker_logs_enabled = True


def run_on_ray(
    batches: Iterable[Batch], extractor: Extractor, n_workers: int
) -> Generator[tuple[Batch, Reply], None, None]:
    """Each batch with its reply, in order."""
    for own in minibatch(batches, min(ROUND_PER_WORKER * n_workers, MAX_ROUND)):
        replies = _run_round(own, extractor, min(n_workers, len(own)))
        ahead: dict[int, bytes] = {}
        for number, batch in enumerate(own):
            # A loss shows only when the round is over, and so the cluster is free for a retry.
            while number not in ahead and (found := next(replies, None)):
                ahead[found[0]] = found[1]
            yield batch, ahead.pop(number) if number in ahead else Crash("lost on Ray")
        next(replies, None)  # lets Ray release the workers


class _Actor:
    def __init__(self, settings: PipelineSettings, model_digest: str) -> None:
        self._extractor = Extractor(settings)
        self._fault = self._extractor.start(model_digest)

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        reply = self._fault or self._extractor.extract(pickle.loads(row["batch"]))
        return {"number": row["number"], "reply": pickle.dumps(reply)}


def _run_round(
    batches: list[Batch], extractor: Extractor, n_workers: int
) -> Iterator[tuple[int, bytes]]:
    import ray.data

    rows = [
        {"number": number, "batch": pickle.dumps(batch)} for number, batch in enumerate(batches)
    ]
    dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
    dataset.context.enable_progress_bars = False
    dataset.context.max_errored_blocks = -1
    results = dataset.map(
        _Actor,  # type: ignore[arg-type]
        fn_constructor_args=(extractor.settings, extractor.model_digest),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=n_workers, initial_size=n_workers),
        num_cpus=1,
        num_gpus=int(extractor.settings.on_gpu),
        # Ray's default is to retry for ever. A batch that is alone is being retried already.
        max_task_retries=int(len(batches) > 1),
    )
    for block in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        for row in block.to_pylist():  # type: ignore[union-attr]
            reply = pickle.loads(row["reply"])
            if isinstance(reply, Exception):
                raise reply
            yield row["number"], reply


def _check_reachable(address: str) -> None:
    """Ray would retry for minutes, or take `local` as an order to start a cluster."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if "/" in host or not host or not port.isdecimal() or int(port) > 65_535:
        raise ValueError(f"--ray takes HOST:PORT of a running cluster, or auto; not {address}.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except OSError as error:
        raise OSError(f"No Ray cluster answers at {address}: {error.strerror or error}") from None


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    """Ray Data logs its plans, and a traceback for each death that the runner reports itself."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            # `max_task_retries` has no successor yet, which is why the extra caps Ray's version.
            warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
            yield
    finally:
        logger.setLevel(level)
