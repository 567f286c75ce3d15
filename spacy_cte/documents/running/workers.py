"""Extraction in processes of this machine.

Each worker has a pipe of its own, unlike those of the standard pools. A death therefore shows which
batch caused it, and leaves the other workers running.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

from ..batches import Batch, text_length
from ..extractor import Crash, Extractor, Reply

_RESULTS_AHEAD = 4  # for each worker: how far the others may run on while one batch is slow
_MAX_FAILED_STARTS = 3
# A worker counts as hung after so many seconds, and one more for each 500 characters of its batch.
HANG_SECONDS = 300
# A forked worker inherits the imports and the loaded pipeline, and so starts at once.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass
class _Task:
    batch: Batch
    reply: Reply | None = None


class _Worker:
    def __init__(self, extractor: Extractor) -> None:
        # CUDA, which importing spaCy may have started, does not survive a fork.
        method = "spawn" if extractor.settings.on_gpu else START_METHOD
        context: Any = multiprocessing.get_context(method)
        self.connection, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end, extractor), daemon=True)
        with _interrupts_held():
            self._process.start()
        other_end.close()
        self.is_ready = False
        self.task: _Task | None = None
        self.deadline = 0.0

    def give(self, task: _Task) -> None:
        self.task = task
        self.deadline = time.monotonic() + HANG_SECONDS + sum(map(text_length, task.batch)) / 500
        if self.is_ready:
            with suppress(OSError):  # its death shows when its reply is read
                self.connection.send(task.batch)

    def stop(self) -> str:
        """Returns how the process ended."""
        self._process.kill()
        self._process.join()
        self.connection.close()
        code = self._process.exitcode
        return f"exit status {code}" if code >= 0 else signal.Signals(-code).name


def run_in_processes(
    batches: Iterable[Batch], extractor: Extractor, n_processes: int
) -> Generator[tuple[Batch, Reply], None, None]:
    """Each batch with its reply, in order. A worker starts only when there is a batch for it."""
    waiting = map(_Task, batches)
    upcoming = next(waiting, None)
    tasks: deque[_Task] = deque()
    pool = _Pool(extractor, n_processes)
    try:
        while upcoming or tasks:
            if upcoming and len(tasks) < _RESULTS_AHEAD * n_processes and pool.offer(upcoming):
                tasks.append(upcoming)
                upcoming = next(waiting, None)
            elif (reply := tasks[0].reply) is not None:
                yield tasks.popleft().batch, reply
            else:
                pool.collect()
    finally:
        for worker in pool.workers:
            worker.stop()


class _Pool:
    def __init__(self, extractor: Extractor, size: int) -> None:
        self._extractor, self._size = extractor, size
        self._failed_starts = 0
        self.workers: list[_Worker] = []

    def offer(self, task: _Task) -> bool:
        """False if every worker is busy."""
        worker = next((worker for worker in self.workers if not worker.task), None)
        if not worker and len(self.workers) < self._size:
            self.workers.append(worker := _Worker(self._extractor))
        if worker:
            worker.give(task)
        return bool(worker)

    def collect(self) -> None:
        """Wait until some worker has news."""
        busy = {worker.connection: (worker, worker.task) for worker in self.workers if worker.task}
        slowest, task = min(busy.values(), key=lambda pair: pair[0].deadline)
        ready = wait(busy, max(0, slowest.deadline - time.monotonic()))
        if not ready:
            self._bury(slowest, task, "it hung")
        for connection in ready:
            worker, task = busy[connection]
            try:
                message = worker.connection.recv()
            except (EOFError, OSError):
                self._bury(worker, task)
                continue
            if isinstance(message, Exception):
                raise message
            if worker.is_ready:
                task.reply, worker.task = message, None
            else:
                worker.is_ready, self._failed_starts = True, 0
                worker.give(task)

    def _bury(self, worker: _Worker, task: _Task, cause: str | None = None) -> None:
        self.workers.remove(worker)
        ending = worker.stop()
        cause = cause or ending
        if worker.is_ready:
            task.reply = Crash(cause)
            return
        self._failed_starts += 1  # which is no document's fault
        if self._failed_starts >= _MAX_FAILED_STARTS:
            raise OSError(f"The workers die as they start ({cause}). Try fewer --processes.")
        self.offer(task)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that starts in this block hears no Ctrl-C before it can ignore it."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _serve(connection: Any, extractor: Extractor) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    gc.freeze()  # collections pass over what was inherited, whose pages so stay shared
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError, MemoryError):  # the parent is gone, or will tell
        connection.send(fault := extractor.start())
        while not fault:
            connection.send(extractor.extract(connection.recv()))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
