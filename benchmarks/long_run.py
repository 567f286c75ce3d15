"""The command's memory over many sentences, each with words that it has never seen. For Linux.

python benchmarks/long_run.py [--sentences N]
"""

import json
import subprocess
import sys

import typer
from memory import children, megabytes

SENTENCES_A_DOCUMENT = 20
N_READINGS = 10


def megabytes_of_family(pid: int) -> float:
    return megabytes("VmRSS", pid) + sum(map(megabytes_of_family, children(pid)))


def main(sentences: int = 1_000_000) -> None:
    command = [sys.executable, "-m", "spacy_cte", "extract", "--input-format", "jsonl", "-j", "1"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        for first in range(0, sentences, SENTENCES_A_DOCUMENT):
            end = first + SENTENCES_A_DOCUMENT
            text = " ".join(f"Firm{n} sold plot {n}." for n in range(first, end))
            print(json.dumps({"text": text}), file=process.stdin)
            if end % (sentences // N_READINGS) < SENTENCES_A_DOCUMENT:
                print(f"{end:>10,} sentences {megabytes_of_family(process.pid):.1f} MB", flush=True)
    sys.exit(process.returncode)


if __name__ == "__main__":
    typer.run(main)
