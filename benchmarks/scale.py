"""How `spacy-cte extract` scales: beside `nlp.pipe`, over cores, and with the size of its input.

    python benchmarks/scale.py INPUT... [--characters N] [--processes N] [--ray ADDRESS]

The sample is the inputs' first N characters, as JSON Lines; memory is compared with a tenth of
it. Every time includes start-up. Run it on idle cores, on Linux.
"""

import hashlib
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer
from memory import children, megabytes

from spacy_cte.documents.passages import InputFormat, Passage, ReadOptions
from spacy_cte.documents.readers import find_sources, read_passages

# The yardstick: a plain loop that reads the tuples, and writes nothing.
PIPE = """
import json, sys, time, spacy
nlp = spacy.load("en_cte")
texts = (json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8"))
start, n_sentences = time.perf_counter(), 0
for doc in nlp.pipe(texts, batch_size=8):
    doc._.tuples
    n_sentences += sum(1 for _ in doc.sents)
print(n_sentences, time.perf_counter() - start)
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # with those of its workers
    megabytes: float  # the sum of its processes' peaks, in which shared pages count for each
    printed: str


def write_sample(inputs: list[str], options: ReadOptions, characters: int, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        parts: list[str] = []
        for item in read_passages(find_sources(inputs, options), options):
            if not isinstance(item, Passage):
                raise ValueError(item.message)
            parts.append(item.text)
            characters -= len(item.text)
            if item.is_last or characters <= 0:
                print(json.dumps({"id": str(file.tell()), "text": "".join(parts)}), file=file)
                parts = []
            if characters <= 0:
                return
    raise ValueError(f"The inputs are {characters:,} characters too short.")


def note_peaks(pid: int, peaks: dict[int, float]) -> None:
    with suppress(OSError, IndexError):  # it has just ended
        peaks[pid] = megabytes("VmHWM", pid)
        for child in children(pid):
            note_peaks(child, peaks)


def measure(*arguments: object) -> Run:
    peaks: dict[int, float] = {}
    start, cpu_start = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            note_peaks(process.pid, peaks)
            time.sleep(0.05)
        printed = process.communicate()[0]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    seconds, cpu_seconds = time.perf_counter() - start, sum(os.times()[2:4]) - cpu_start
    return Run(seconds, cpu_seconds, sum(peaks.values()), printed)


def extract(sample: Path, *options: object) -> Run:
    """`printed` is the digest of the output."""
    output = sample.with_name("out.jsonl")
    run = measure("-m", "spacy_cte", "extract", sample, "--id-field=id", "-qo", output, *options)
    with output.open("rb") as file:
        return run._replace(printed=hashlib.file_digest(file, "sha256").hexdigest())


def main(
    inputs: list[str],
    characters: int = 3_000_000,
    processes: int = 2,
    rounds: int = 3,
    ray: str | None = None,
    input_format: InputFormat | None = None,
) -> None:
    options = ReadOptions(input_format=input_format)
    with TemporaryDirectory() as folder:
        sample, tenth = Path(folder, "sample.jsonl"), Path(folder, "tenth.jsonl")
        write_sample(inputs, options, characters, sample)
        write_sample(inputs, options, characters // 10, tenth)
        jobs = {
            "nlp.pipe": lambda: measure("-c", PIPE, sample),
            "1 process": lambda: extract(sample, "-j", 1),
            f"{processes} processes": lambda: extract(sample, "-j", processes),
            "1 process, a tenth": lambda: extract(tenth, "-j", 1),
        }
        runs = list(zip(*([job() for job in jobs.values()] for _ in range(rounds)), strict=True))
        on_ray = [extract(sample, "--ray", ray)] if ray else []
    n_sentences = int(runs[0][0].printed.split()[0])
    loop_seconds = median(float(run.printed.split()[1]) for run in runs[0])
    medians = [Run(*(median(run[i] for run in own) for i in range(3)), "") for own in runs]
    print(f"{characters:,} characters, {n_sentences:,} sentences, median of {rounds}")
    print(f"{'':<20}{'seconds':>9}{'CPU':>9}{'peak MB':>9}")
    for name, run in zip([*jobs, "Ray (this machine)"], medians + on_ray, strict=False):
        print(f"{name:<20}{run.seconds:>9.1f}{run.cpu_seconds:>9.1f}{run.megabytes:>9.0f}")
    pipe, one, several, small = medians
    print(f"{processes} processes against 1: {one.seconds / several.seconds:.2f}")
    print(f"the command against nlp.pipe: {pipe.seconds / one.seconds:.2f}")
    print(f"  in CPU time: {pipe.cpu_seconds / one.cpu_seconds:.2f}")
    print(f"  against the loop alone, without its start-up: {loop_seconds / one.seconds:.2f}")
    print(f"peak memory at ten times the input: {one.megabytes / small.megabytes:.2f}")
    outputs = {run.printed for run in [*runs[1], *runs[2], *on_ray]}
    print(f"the same bytes from every run{' and from Ray' if ray else ''}: {len(outputs) == 1}")


if __name__ == "__main__":
    typer.run(main)
