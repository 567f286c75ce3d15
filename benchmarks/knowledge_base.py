"""Measurements of knowledge bases and of the linker. `docs/knowledge.md` has the figures."""

import random
import re
import resource
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median

import spacy
import typer
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_cte.corpus.raw import read_documents
from spacy_cte.knowledge.build import build_kb
from spacy_cte.knowledge.entities import Entity
from spacy_cte.knowledge.extracts import wikipedia_titles
from spacy_cte.knowledge.graph import graph_arrays, two_hop_graph
from spacy_cte.knowledge.linking import Weights, link_entities
from spacy_cte.knowledge.names import name_key
from spacy_cte.knowledge.store import Store
from spacy_cte.knowledge.table import ordinary_words
from spacy_cte.pipeline.linker import THRESHOLD
from spacy_cte.pipeline.senter import split_sentences

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

WORDS = sorted(ordinary_words())
N_PROPERTIES = 100


def synthetic_name(number: int) -> str:
    """Every tenth entity is a namesake of the one before."""
    number -= number % 10 == 9
    first, second = divmod(number * 7919 % len(WORDS) ** 2, len(WORDS))
    return f"{WORDS[first]} {WORDS[second]}".title()


def synthetic_entities(size: int) -> Iterator[Entity]:
    """Each has an edge to one of 1,000 classes, which become hubs, and one to any entity."""
    rng = random.Random(0)
    yield from (Entity(f"P{1000 + i}", WORDS[i], is_property=True) for i in range(N_PROPERTIES))
    for number in range(size):
        edges = tuple(
            (f"P{1000 + rng.randrange(N_PROPERTIES)}", f"Q{rng.randrange(targets)}")
            for targets in (1000, size)
        )
        description = " ".join(rng.choices(WORDS, k=3))
        yield Entity(f"Q{number}", synthetic_name(number), description, edges=edges)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


@app.command()
def synthesize(size: int, output: Path) -> None:
    """Build a synthetic base."""
    start, before = time.process_time(), peak_megabytes()
    report = build_kb(synthetic_entities(size), output)
    print(
        f"{report}: {time.process_time() - start:.0f} s, {peak_megabytes() - before:.0f} MB of "
        f"memory added, {output.stat().st_size / 1e6:.0f} MB file"
    )


@app.command()
def scale(small: Path, large: Path, rounds: int = 7, lookups: int = 5000) -> None:
    """Compare two synthetic bases. Names are drawn evenly, so that caches hardly help."""
    rng, before, start = random.Random(0), peak_megabytes(), time.perf_counter()
    large_store = Store(large)
    large_store.matches(name_key(synthetic_name(0)))
    print(f"large base: open and first lookup in {time.perf_counter() - start:.3f} s")
    for _ in range(20 * lookups):
        large_store.matches(name_key(synthetic_name(rng.randrange(len(large_store)))))
    print(f"large base: {peak_megabytes() - before:.0f} MB added by {20 * lookups:,} lookups")

    def microseconds(store: Store, with_graph: bool) -> float:
        keys = [name_key(synthetic_name(rng.randrange(len(store)))) for _ in range(lookups)]
        start = time.process_time()
        for key in keys:
            entity = store.matches(key)[0].node
            if with_graph:
                graph_arrays([two_hop_graph(store, entity)])
        return (time.process_time() - start) / lookups * 1e6

    for path in (small, large):  # both start in the system's file cache
        with path.open("rb") as file:
            while file.read(2**20):
                pass
    stores = (Store(small), large_store)
    for task, with_graph in (("name", False), ("name and graph", True)):
        times = [[microseconds(store, with_graph) for store in stores] for _ in range(rounds)]
        fast, slow = map(median, zip(*times, strict=True))
        print(f"{task}: {fast:.1f} µs small, {slow:.1f} µs large, ratio {slow / fast:.2f}")
    print(f"both bases: {peak_megabytes() - before:.0f} MB added in all")


@app.command()
def speed(kb: Path, texts: list[Path]) -> None:
    """The linker's time for a sentence of raw corpus files, from cold caches."""
    nlp = spacy.blank("en")
    paragraphs = [p for path in texts for text in read_documents(path) for p in text.split("\n\n")]
    docs = list(map(split_sentences, nlp.pipe(paragraphs)))
    n_sentences = sum(len(list(doc.sents)) for doc in docs)
    for config in ({}, {"kb": str(kb), "graphs": True}, {"kb": str(kb)}):
        linker = nlp.create_pipe("wikidata_linker", config=config)
        start, n_links = time.process_time(), 0
        for doc in docs:
            n_links += len(linker(doc).spans["wikidata"])
            doc.user_data.clear()
        milliseconds = (time.process_time() - start) / n_sentences * 1000
        print(f"{config}: {milliseconds:.3f} ms and {n_links / n_sentences:.2f} links a sentence")


@app.command()
def memory(kb: Path, sentences: int = 1_000_000) -> None:
    """Link sentences with ever new words and a random name of a synthetic base."""
    nlp, rng, before = spacy.blank("en"), random.Random(0), peak_megabytes()
    size = len(nlp.add_pipe("wikidata_linker", config={"kb": str(kb)}).kb)
    for batch in range(1, sentences // 1000 + 1):
        with nlp.memory_zone():  # so that the vocabulary forgets the words, as in the command
            for number in range(1000 * batch, 1000 * batch + 1000):
                nlp(f"Zorb{number} met {synthetic_name(rng.randrange(size))}")
        if 1000 * batch * 5 % sentences == 0:
            print(f"{1000 * batch:,} sentences: {peak_megabytes() - before:.0f} MB added")


Case = tuple[Doc, range, str | None]  # a sentence, the tokens of a name, and its id or None


def title_cases(assets: Path, store: Store) -> list[Case]:
    """Sentences in which a Wikipedia article names its own subject, in full or by surname.

    The right link is the title's entity if the extracts give it. It is none if every namesake
    in the base has another title, or if the base has no entity of that name.
    """
    nlp, ids = spacy.blank("en"), wikipedia_titles(assets / "kb-wikidata")
    titled, cases = set(ids.values()), []
    for path in sorted((assets / "wikipedia").glob("*/*wiki_*")):
        for article in read_documents(path):
            title, _, body = article.partition("\n\n")
            name = re.split(r" \(|, ", title)[0]
            namesakes = {match.node.id for match in store.matches(name_key(name))}
            is_absent = not namesakes or (name != title and namesakes <= titled)
            if title not in ids and not is_absent:
                continue
            forms = [name]
            if " " in name and re.search(r"\(born |\d{4} ?– ?\w", body[:150]):
                forms.append(name.split()[-1])
            for form in forms:
                # Not inside a longer name, which may mean something else.
                pattern = rf"(?:^|(?<=\. )|(?<=\b[a-z]{{2}} )|(?<=, )){re.escape(form)}(?= [a-z(])"
                sentences = re.split(r"(?<=[a-z]\.)\s+", body[:3000])
                found = [(s, match) for s in sentences if (match := re.search(pattern, s))]
                for sentence, match in found[: 3 if title in ids else 1]:
                    if not any(store.matches(name_key(part)) for part in (form, *form.split())):
                        continue
                    doc = nlp(sentence)
                    if span := doc.char_span(*match.span()):
                        cases.append((doc, range(span.start, span.end), ids.get(title)))
    # Nearly all titles are absent from the extracts; in running text most names are less obscure.
    known, absent = ([case for case in cases if bool(case[2]) == flag] for flag in (True, False))
    return known + random.Random(0).sample(absent, 2 * len(known))


def score_cases(cases: list[Case], store: Store, weights: Weights, threshold: float) -> PRFScore:
    score = PRFScore()
    for doc, tokens, entity_id in cases:
        links = link_entities(doc, store, weights=weights)
        predicted = {
            (link.start, link.end, link.entity.id)
            for link in links
            if link.start in tokens and link.probability >= threshold
        }
        score.score_set(predicted, {(tokens.start, tokens.stop, entity_id)} if entity_id else set())
    return score


@app.command()
def dev(assets: Path, kb: Path, vary: bool = False) -> None:
    """Score the linker on Wikipedia sentences about titles; --vary moves each weight."""
    store = Store(kb)
    cases = title_cases(assets, store)
    print(f"{len(cases)} sentences, {sum(bool(case[2]) for case in cases)} with an entity")
    trials = {f"threshold {t}": (Weights(), t) for t in (0, 0.3, 0.4, 0.5, 0.6, 0.7)}
    for name, value in asdict(Weights()).items() if vary else ():
        for moved in (0.6 * value, 1.4 * value):
            trials[f"{name} {moved:.2f}"] = (replace(Weights(), **{name: moved}), THRESHOLD)
    for trial, settings in trials.items():
        score = score_cases(cases, store, *settings)
        print(f"{trial:<24}P {score.precision:.3f}  R {score.recall:.3f}  F {score.fscore:.3f}")


if __name__ == "__main__":
    app()
