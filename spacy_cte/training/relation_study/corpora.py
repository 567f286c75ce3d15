"""The study's data: CrossRE, and every pre-training corpus, without held-out sentences."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ...corpus.raw import read_documents
from ...corpus.splits import HeldOut, Split
from ...knowledge.extracts import read_wikidata_extracts
from ...relations.sentences import Sentence
from ..relations.distant import DistantLabeller
from ..relations.files import read_sentences, write_sentences
from ..relations.silver import Kind, Labeller, draw_equally, shuffled_sentences

DOMAINS = ("news", "politics", "science", "music", "literature", "ai")
_QUOTES = re.compile('"{2,}')  # the archive's quotation marks were escaped more than once


@cache
def read_crossre(assets: Path, domain: str, split: Split) -> list[Sentence]:
    """The splits leak a little, so each loses its copies of sentences in the later ones."""
    sentences = read_sentences(assets / f"crossre/{domain}-{split}.json")
    later: dict[Split, tuple[Split, ...]] = {"train": ("dev", "test"), "dev": ("test",), "test": ()}
    return [s for s in sentences if s.text not in _held_out(assets, later[split])]


@cache
def _held_out(assets: Path, splits: tuple[Split, ...] = ("dev", "test")) -> HeldOut:
    return HeldOut(
        sentence.text
        for split in splits
        for domain in DOMAINS
        for sentence in read_crossre(assets, domain, split)
    )


class Corpora:
    """Pre-training corpora by name. Each is made on first use, and kept in `folder`."""

    def __init__(self, assets: Path, folder: Path, settings: Mapping[str, Any]) -> None:
        self.assets, self.folder, self.settings = assets, folder, settings

    def read(self, name: str, size: int | None = None) -> list[Sentence]:
        """The first `size` instances, which have equal shares by domain too."""
        sentences = read_sentences(self.path(name))
        return [s for _, s in draw_equally([sentences], size)] if size else sentences

    def path(self, name: str) -> Path:
        makers: dict[str, Callable[[], Iterable[Sentence]]] = {
            "arcs": lambda: self._silver(Kind.ARCS, name),
            "arcs_dev": lambda: self._silver(Kind.ARCS, name),
            "paths": lambda: self._silver(Kind.PATHS, name),
            "tuples": lambda: self._silver(Kind.TUPLES, name),
            "packed": self._packed,
            "scierc": lambda: self._clean(read_sentences(self.assets / "scierc/train.json")),
            "distant": self._distant,
        }
        if name not in makers:
            raise ValueError(f"There is no corpus {name}. Choose from {', '.join(makers)}.")
        path = self.folder / f"{name}.jsonl"
        if not path.exists():
            write_sentences(makers[name](), path)
        return path

    @cached_property
    def _nlp(self) -> Language:
        return spacy.load(self.settings["pipeline"])

    @cached_property
    def _archive(self) -> list[list[Sentence]]:
        return [read_sentences(self.assets / f"syntax_re/{domain}.json") for domain in DOMAINS]

    @cached_property
    def _texts(self) -> list[list[str]]:
        """The sentences of each domain of the archive, and of Wikipedia."""
        files = sorted(self.assets.glob("wikipedia/*/*"))
        domains = [[_QUOTES.sub('"', s.text) for s in domain] for domain in self._archive]
        domains.append([text for file in files for text in read_documents(file)])
        return [shuffled_sentences(domain) for domain in domains]

    def _usable(self, texts: Iterable[str]) -> Iterator[str]:
        return (text for text in texts if text not in _held_out(self.assets))

    def _clean(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        return (s for s in sentences if s.links and s.text not in _held_out(self.assets))

    def _silver(self, kind: Kind, name: str) -> Iterator[Sentence]:
        n = self.settings["dev_sentences"]
        part = slice(n) if name.endswith("_dev") else slice(n, None)
        streams = [Labeller(kind)(self._nlp, self._usable(texts[part])) for texts in self._texts]
        return (sentence for _, sentence in draw_equally(streams, self.settings["sizes"][name]))

    def _packed(self) -> Iterator[Sentence]:
        streams = [map(Labeller().sample, self._clean(domain)) for domain in self._archive]
        return (sentence for _, sentence in draw_equally(streams, self.settings["sizes"]["packed"]))

    def _distant(self) -> Iterator[Sentence]:
        properties = self.settings["properties"].items()
        labels = {name: label for label, names in properties for name in names.split()}
        labeller = DistantLabeller(read_wikidata_extracts(self.assets / "kb-wikidata"), labels)
        words = (re.findall(r"\w+|\S", text) for texts in self._texts for text in texts)
        counts = Counter[str]()
        for sentence in self._clean(map(labeller, words)):
            own = [link.label for link in sentence.links]
            # Most matches say which country a place is in.
            if min(counts[label] for label in own) < self.settings["sizes"]["distant_a_label"]:
                counts.update(own)
                yield sentence
