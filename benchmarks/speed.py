"""Speed, start-up and memory, each beside its yardstick in the same run, on one core.

    python benchmarks/speed.py TEXT_FILE [--kb KB] [--plot PNG] [--also NAME=PIPELINE]...

The file has a paragraph a line. docs/results.md names what to install. `--plot` scores each system
on CaRB; `--also` adds further pipelines of ours.
"""

import gc
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import spacy
import typer
from fresh import in_fresh_process
from peers import PEERS, Extractor, build_bert, score_on_carb
from plot import plot_f1_against_speed

from spacy_cte.training.reporting import markdown_table

BERT, PIPE, CALL = "One BERT-base pass", "`nlp.pipe`, sentences", "`nlp()`, a sentence at a time"
SLOW_SAMPLES = {BERT: 96, "triplet-extract, default": 24}  # sentences
COPIES = 10  # of the text, in the large inputs
LONG_DOCUMENTS = 4


@dataclass
class Job:
    run: Callable[[], object]
    n_sentences: int


def processor_time() -> float:
    """With that of finished child processes."""
    return time.process_time() + sum(os.times()[2:4])


def rate(job: Job) -> float:
    start = processor_time()
    job.run()
    return job.n_sentences / (processor_time() - start)


def read_tuples(docs: Iterable[Any]) -> list[Any]:
    return [doc._.tuples for doc in docs]


def as_extractor(pipeline: str) -> Extractor:
    """Lists stay whole, as in CaRB's gold tuples."""
    nlp = spacy.load(pipeline, config={"components.cte_argument.split_lists": False})
    return lambda texts: [[t.to_claim() for t in doc._.tuples] for doc in nlp.pipe(texts)]


def library_jobs(sentences: list[str], paragraphs: list[str], kb: Path | None) -> dict[str, Job]:
    nlp, with_relations = spacy.load("en_cte"), spacy.load("en_cte")
    with_relations.enable_pipe("syntax_re")
    with_relations.enable_pipe("ner")
    size = -(-len(paragraphs) // LONG_DOCUMENTS)
    documents = ["\n\n".join(part) for part in spacy.util.minibatch(paragraphs, size)]
    runs = {
        PIPE: lambda: read_tuples(nlp.pipe(sentences)),
        CALL: lambda: read_tuples(map(nlp, sentences)),
        "`nlp.pipe`, long documents": lambda: read_tuples(nlp.pipe(documents)),
        "`nlp.pipe`, with entities and relations": lambda: [
            (doc._.tuples, doc._.relations) for doc in with_relations.pipe(sentences)
        ],
    }
    if kb:
        linking = spacy.load("en_cte", config={"components.wikidata_linker.kb": str(kb)})
        runs["`nlp.pipe`, with a knowledge base"] = lambda: read_tuples(linking.pipe(sentences))
    return {name: Job(run, len(sentences)) for name, run in runs.items()}


def command_jobs(paragraphs: list[str], n_sentences: int, folder: Path) -> dict[str, Job]:
    (folder / "small").mkdir()
    for number, paragraph in enumerate(paragraphs * COPIES):
        (folder / f"small/{number}.txt").write_text(paragraph, encoding="utf-8")

    def extract(path: Path) -> None:
        with TemporaryDirectory() as output:
            options = ["--processes", 1, "--quiet", "-o", Path(output, "tuples.jsonl")]
            in_fresh_process("command", "extract", path, *options)

    inputs = {
        f"The command, {COPIES * len(paragraphs)} small files": folder / "small",
        "The command, one large file": write_copies(paragraphs, COPIES, folder),
    }
    return {
        name: Job(partial(extract, path), COPIES * n_sentences) for name, path in inputs.items()
    }


def write_copies(paragraphs: list[str], copies: int, folder: Path) -> Path:
    path = folder / f"{copies} copies.txt"
    path.write_text("\n\n".join(paragraphs * copies), encoding="utf-8")
    return path


def share_outside_networks(job: Job) -> float:
    from onnxruntime import InferenceSession

    run, inside = InferenceSession.run, []

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        outputs = run(*arguments)
        inside.append(time.perf_counter() - start)
        return outputs

    with patch.object(InferenceSession, "run", timed):
        start = time.perf_counter()
        job.run()
        return 1 - sum(inside) / (time.perf_counter() - start)


def compare_rates(jobs: dict[str, Job], rounds: int) -> dict[str, float]:
    """The jobs take turns, and ratios are taken within a round, so that noise hits all alike."""
    for job in jobs.values():
        job.run()
    gc.freeze()  # or whichever job met a full collection would pay for walking all systems
    turns = [{name: rate(job) for name, job in jobs.items()} for _ in range(rounds)]
    rates = {name: median(turn[name] for turn in turns) for name in jobs}
    rows = [
        [name, f"{rates[name]:.0f}", f"{median(t[name] / t[BERT] for t in turns):.1f}×"]
        for name in jobs
    ]
    print(markdown_table(["Job", "Sentences a second", "Against BERT-base"], rows))
    print(f"nlp() against its share of nlp.pipe: {median(t[PIPE] / t[CALL] for t in turns):.2f}×")
    outside = median(share_outside_networks(jobs[PIPE]) for _ in range(rounds))
    print(f"Time of nlp.pipe outside the networks, with reading the tuples: {outside:.1%}\n")
    return rates


def medians(jobs: dict[str, tuple[Any, ...]], rounds: int) -> dict[str, list[float]]:
    turns = [{name: in_fresh_process(*job) for name, job in jobs.items()} for _ in range(rounds)]
    return {n: [*map(median, zip(*(turn[n] for turn in turns), strict=True))] for n in jobs}


def compare_starts(text_file: Path, rounds: int) -> None:
    results = medians({n: ("start", n, text_file) for n in ("en_cte", "en_core_web_sm")}, rounds)
    rows = [
        [f"`{name}`", f"{load:.2f} s", f"{cold:.2f} s", f"{peak:.0f} MB"]
        for name, (load, cold, peak) in results.items()
    ]
    header = ["Pipeline", "`spacy.load` and a first sentence", "With Python's start", "Peak memory"]
    print(markdown_table(header, rows))


def compare_lengths(paragraphs: list[str], folder: Path, rounds: int) -> None:
    n_words = len(" ".join(paragraphs).split())
    jobs = {n * n_words: ("document", write_copies(paragraphs, n, folder)) for n in (1, COPIES)}
    rows = [
        [f"{n:,}", f"{1e6 * seconds / n:.0f} µs", f"{1024 * added / n:.1f} kB", f"{peak:.0f} MB"]
        for n, (seconds, added, peak) in medians(jobs, rounds).items()
    ]
    print(markdown_table(["Words in one Doc", "Time a word", "Memory a word", "Peak memory"], rows))


def main(
    text_file: Path,
    kb: Path | None = None,
    plot: Path | None = None,
    also: list[str] | None = None,
    rounds: int = 5,
) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
    paragraphs = [p for p in text_file.read_text(encoding="utf-8").splitlines() if p.strip()]
    sentences = [s.text for doc in spacy.load("en_cte").pipe(paragraphs) for s in doc.sents]
    print(f"{len(sentences)} sentences, {len(' '.join(paragraphs).split())} words\n")
    others = {name: build() for name, build in PEERS.items()}
    others |= {name: as_extractor(path) for name, path in (a.split("=", 1) for a in also or ())}
    with TemporaryDirectory() as folder:
        jobs = library_jobs(sentences, paragraphs, kb)
        jobs |= command_jobs(paragraphs, len(sentences), Path(folder))
        for name, system in {BERT: build_bert(), **others}.items():
            sample = sentences[:: max(1, len(sentences) // SLOW_SAMPLES.get(name, len(sentences)))]
            jobs[name] = Job(partial(system, sample), len(sample))
        rates = compare_rates(jobs, rounds)
        compare_starts(write_copies(paragraphs, COPIES, Path(folder)), rounds)
        compare_lengths(paragraphs, Path(folder), rounds)
    if plot:
        systems = {"en_cte": as_extractor("en_cte"), **others}
        scores = {name: score_on_carb(system) for name, system in systems.items()}
        rows = [[name, *(f"{100 * x:.1f}" for x in pair)] for name, pair in scores.items()]
        print(markdown_table(["System", "CaRB F1", "AUC"], rows))
        rates["en_cte"] = rates[PIPE]
        points = {name: (rates[name], 100 * f1) for name, (f1, _) in scores.items()}
        plot_f1_against_speed(points, set(PEERS), rates[BERT], plot)


if __name__ == "__main__":
    typer.run(main)
