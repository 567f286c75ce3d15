"""The command in a forked process, which spares its imports, under caps on what it may use."""

import os
import resource
import signal
import sys
from pathlib import Path

from spacy_cte.cli import main


def run_forked(*arguments, max_file=None, more_memory=400_000_000, cpu_seconds=30):
    """The exit status, and all of standard error."""
    reader, writer = os.pipe()
    if child := os.fork():
        os.close(writer)
        with os.fdopen(reader) as errors:
            text = errors.read()
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), text
    status = 99  # an error that the command let through
    try:
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        caps = {resource.RLIMIT_AS: size + more_memory, resource.RLIMIT_CPU: cpu_seconds}
        for kind, cap in (caps | ({resource.RLIMIT_FSIZE: max_file} if max_file else {})).items():
            resource.setrlimit(kind, (cap, cap))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.stdout, sys.stderr = Path(os.devnull).open("w"), os.fdopen(writer, "w", 1)  # noqa: SIM115
        sys.argv = ["spacy-cte", *map(str, arguments)]
        main()
    except SystemExit as end:
        status = end.code
    finally:
        os._exit(status)
