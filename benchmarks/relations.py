"""Pairs a second of syntax_re, beside BERT-base with entity markers in the same run, on one core.

    python benchmarks/relations.py assets/crossre/*-test.json [--model PIPELINE]

Needs the train extra, and downloads bert-base-cased. Its output layer is untrained, which does not
change its speed.
"""

import random
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import spacy
import torch
import typer

from spacy_cte.relations.docs import to_doc
from spacy_cte.relations.recipe import Recipe
from spacy_cte.relations.sentences import Sentence
from spacy_cte.training.relations.files import read_sentences
from spacy_cte.training.relations.pipelines import build_pipeline, get_classifier, start_learner

ROUNDS = 3
SENTENCES = 600
BERT_SENTENCES = 3  # of those, a round


def pairs_a_second(job: Callable[[list[Sentence]], object], sentences: list[Sentence]) -> float:
    start = time.process_time()
    job(sentences)
    pairs = sum(len(s.entities) * (len(s.entities) - 1) for s in sentences)
    return pairs / (time.process_time() - start)


def main(files: list[Path], model: str = "en_cte") -> None:
    torch.set_num_threads(1)
    everything = [sentence for file in files for sentence in read_sentences(file)]
    sentences = random.Random(0).sample(everything, min(SENTENCES, len(everything)))
    nlp = spacy.load(model)
    fast = get_classifier(nlp)
    bert = start_learner("google-bert/bert-base-cased", "markers")
    bert = bert.relabel(fast.schema, Recipe().frozen_layers)
    markers = get_classifier(build_pipeline(bert))
    docs = {sentence: to_doc(nlp.vocab, sentence) for sentence in sentences}
    jobs: dict[str, Callable[[list[Sentence]], object]] = {
        "syntax_re": lambda part: list(fast.pipe(map(docs.get, part))),
        "markers, float32": lambda part: list(markers.pipe(map(docs.get, part))),
        "markers, bfloat16 if fast": bert.evaluate,
    }
    jobs["syntax_re"](sentences)  # reads the weights
    rates: dict[str, list[float]] = {name: [] for name in jobs}
    for number in range(ROUNDS):
        few = sentences[number * BERT_SENTENCES :][:BERT_SENTENCES]
        for name, job in jobs.items():
            rates[name].append(pairs_a_second(job, sentences if name == "syntax_re" else few))
    print(f"{'':<28}{'pairs/s':>10}{'syntax_re is':>14}")
    for name, rate in zip(rates, map(median, rates.values()), strict=True):
        print(f"{name:<28}{rate:>10.1f}{median(rates['syntax_re']) / rate:>13.0f}×")


if __name__ == "__main__":
    typer.run(main)
