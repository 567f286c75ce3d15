"""Speed, load time and memory, each beside its yardstick in the same run, on one core.

    python benchmarks/speed.py TEXT_FILE [--kb KB] [--base-python PYTHON]

Needs the train extra, and downloads bert-base-cased. `--base-python` is the interpreter of an
environment with the base install and en_core_web_sm.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
import torch
import typer
from transformers import AutoModel, AutoTokenizer

ROUNDS = 5
BERT_SENTENCES = 128
BERT_BATCH = 16

# Run in a fresh interpreter: seconds to the first Doc, then peak memory on the whole text.
LOAD = """
import json, sys, time
start = time.process_time()
import spacy
imported = time.process_time()
nlp = spacy.load(sys.argv[1])
nlp("The bridge opened in 1932.")
ready = time.process_time()
sum(1 for _ in nlp.pipe(open(sys.argv[2], encoding="utf-8")))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([ready - imported, ready - start, int(peak.split()[1]) / 1024]))
"""


def bert_jobs(sentences: list[str]) -> dict[str, Callable[[], object]]:
    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-cased")
    bert = AutoModel.from_pretrained("google-bert/bert-base-cased").eval()

    @torch.inference_mode()
    def run(size: int) -> None:
        ordered = sorted(sentences, key=len)
        for batch in spacy.util.minibatch(ordered, size):
            bert(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))

    return {
        "BERT-base, one at a time": lambda: run(1),
        "BERT-base, batched": lambda: run(BERT_BATCH),
    }


def seconds(job: Callable[[], object]) -> float:
    """Processor time, with that of child processes."""
    start = sum(os.times()[2:4]) + time.process_time()
    job()
    return sum(os.times()[2:4]) + time.process_time() - start


def compare_speed(text_file: Path, kb: Path | None) -> None:
    nlp = spacy.load("en_cte")
    text = text_file.read_text(encoding="utf-8")
    paragraphs = [line for line in text.splitlines() if line.strip()]
    sentences = [s.text for doc in nlp.pipe(paragraphs) for s in doc.sents]
    sample = sentences[:: max(1, len(sentences) // BERT_SENTENCES)]
    bare = spacy.load("en_cte", exclude=["phrase_marker", "wikidata_linker"])
    command = [sys.executable, "-m", "spacy_cte", "extract", text_file]

    def pipe(pipeline: spacy.Language, texts: list[str]) -> Callable[[], object]:
        return lambda: [doc._.tuples for doc in pipeline.pipe(texts)]

    jobs = {
        "nlp.pipe, sentences": pipe(nlp, sentences),
        "nlp.pipe, paragraphs": pipe(nlp, paragraphs),
        "nlp(), sentences": lambda: [nlp(sentence)._.tuples for sentence in sentences],
        "nlp(), one document": lambda: nlp(text)._.tuples,
        "the command, with start-up": lambda: subprocess.run(
            command, capture_output=True, check=True
        ),
        "nlp.pipe, no phrases or linker": pipe(bare, sentences),
    }
    if kb:
        linking = spacy.load("en_cte", config={"components.wikidata_linker.kb": str(kb)})
        jobs["nlp.pipe, with a base"] = pipe(linking, sentences)
    yardsticks = bert_jobs(sample)
    rates: dict[str, list[float]] = {name: [] for name in yardsticks | jobs}
    for _ in range(ROUNDS):
        for name, job in (yardsticks | jobs).items():
            rates[name].append(len(sentences if name in jobs else sample) / seconds(job))
    print(f"{len(sentences)} sentences, {len(text.split()) / len(sentences):.1f} words each")
    print(f"{'':<32}{'sentences/s':>12}{'× one':>9}{'× batched':>11}")
    one, batched = (median(rates[name]) for name in yardsticks)
    for name, rate in zip(rates, map(median, rates.values()), strict=True):
        print(f"{name:<32}{rate:>12.1f}{rate / one:>9.1f}{rate / batched:>11.1f}")


def compare_loading(text_file: Path, python: Path) -> None:
    runs: dict[str, list[list[float]]] = {"en_core_web_sm": [], "en_cte": []}
    with TemporaryDirectory() as elsewhere:  # so that the installed package is found, not a clone
        for _ in range(ROUNDS):
            for name, results in runs.items():
                command = [python.absolute(), "-c", LOAD, name, text_file.resolve()]
                results.append(json.loads(subprocess.check_output(command, cwd=elsewhere)))
    print(f"{'':<16}{'load, s':>10}{'with import':>13}{'peak MB':>10}")
    for name, results in runs.items():
        load, cold, peak = map(median, zip(*results, strict=True))
        print(f"{name:<16}{load:>10.2f}{cold:>13.2f}{peak:>10.0f}")


def main(text_file: Path, kb: Path | None = None, base_python: Path | None = None) -> None:
    torch.set_num_threads(1)
    compare_speed(text_file, kb)
    if base_python:
        compare_loading(text_file, base_python)


if __name__ == "__main__":
    typer.run(main)
