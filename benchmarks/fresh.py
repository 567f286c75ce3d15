"""Measurements in a fresh interpreter, which sees no PyTorch, as in the base install. For Linux.

Run as a script, it is that interpreter.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from memory import megabytes


def in_fresh_process(job: str, *arguments: object) -> list[float]:
    with TemporaryDirectory() as elsewhere:  # so that the installed package is found, not a clone
        command = [sys.executable, Path(__file__).resolve(), job, *map(str, arguments)]
        return json.loads(subprocess.check_output(command, cwd=elsewhere) or "[]")


def start(pipeline: str, text_file: str) -> list[float]:
    """Seconds to the first Doc, without and with Python and spaCy; the peak over the lines."""
    import spacy

    imported = time.process_time()
    nlp = spacy.load(pipeline)
    nlp("The bridge opened in 1932.")
    ready = time.process_time()
    for _ in nlp.pipe(Path(text_file).read_text(encoding="utf-8").splitlines()):
        pass
    return [ready - imported, ready, megabytes("VmHWM")]


def document(text_file: str) -> list[float]:
    """The seconds and megabytes that a file takes as one Doc, and the process's peak."""
    import ctypes

    import spacy

    text = Path(text_file).read_text(encoding="utf-8")
    nlp = spacy.load("en_cte")
    nlp(text[:2000])
    ctypes.CDLL(None).malloc_trim(0)  # or a small Doc would fit in what loading has freed
    loading_peak = megabytes("VmHWM")
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, began = megabytes("VmRSS"), time.process_time()
    assert nlp(text)._.tuples
    peak = megabytes("VmHWM")
    return [time.process_time() - began, peak - before, max(peak, loading_peak)]


def command(*arguments: str) -> None:
    from spacy_cte.cli import main

    sys.argv[1:] = arguments
    main()


if __name__ == "__main__":
    sys.modules["torch"] = None  # type: ignore[assignment]
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:]) or []))
