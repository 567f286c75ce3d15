"""Extraction in processes of this machine.

Each worker has a pipe of its own, unlike those of the standard pools. A death therefore shows which
batch caused it, and leaves the other workers running.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

from ..batches import Batch
from ..extractor import Crash, Extractor, Reply

_RESULTS_AHEAD = 4  # for each worker: how far the others may run on while one batch is slow
_MAX_FAILED_STARTS = 3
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
        context: Any = multiprocessing.get_context(START_METHOD)
        self.connection, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end, extractor), daemon=True)
        self._process.start()
        other_end.close()
        self.is_ready = False
        self.task: _Task | None = None

    def give(self, task: _Task) -> None:
        self.task = task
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
        for connection in wait(busy):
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

    def _bury(self, worker: _Worker, task: _Task) -> None:
        self.workers.remove(worker)
        cause = worker.stop()
        if worker.is_ready:
            task.reply = Crash(cause)
            return
        self._failed_starts += 1  # which is no document's fault
        if self._failed_starts >= _MAX_FAILED_STARTS:
            raise OSError(f"The workers die as they start ({cause}). Try fewer --processes.")
        self.offer(task)


def _serve(connection: Any, extractor: Extractor) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):  # the parent is gone
        connection.send(fault := extractor.start())
        while not fault:
            connection.send(extractor.extract(connection.recv()))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
