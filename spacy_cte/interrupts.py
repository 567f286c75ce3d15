"""Ctrl-C in the command: an exit while there is nothing to clean up, and else an exception.

Python imports this package, and with it spaCy, before any code of the command runs. So the handler
is set on import, though only in the command's own process.
"""

import os
import signal
import sys
import time
from pathlib import Path

INTERRUPTED = 130  # what a shell reports for a process that SIGINT has ended
_GRACE_SECONDS = 3
_last_interrupt = -float("inf")


def exit_on_interrupt() -> None:
    if signal.getsignal(signal.SIGINT) in (signal.default_int_handler, _raise):
        signal.signal(signal.SIGINT, _exit)


def raise_on_interrupt() -> None:
    if signal.getsignal(signal.SIGINT) is _exit:
        signal.signal(signal.SIGINT, _raise)


def _exit(*_: object) -> None:
    if not _is_repeat():
        os.write(2, b"spacy-cte: Interrupted.\n")
        os._exit(INTERRUPTED)


def _raise(*_: object) -> None:
    if not _is_repeat():
        raise KeyboardInterrupt


def _is_repeat() -> bool:
    """A second press must not cut short the cleaning up after the first."""
    global _last_interrupt
    if time.monotonic() < _last_interrupt + _GRACE_SECONDS:
        return True
    _last_interrupt = time.monotonic()
    return False


def _is_command() -> bool:
    """The script's path, or the module's name after `-m`, stands before the arguments."""
    program = sys.orig_argv[-len(sys.argv) :][:1]
    return any(Path(name).name in ("spacy-cte", "spacy-cte.exe", "spacy_cte") for name in program)


if _is_command():
    exit_on_interrupt()
