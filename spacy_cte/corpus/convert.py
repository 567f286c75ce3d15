"""From the assets to the DocBins that the workflow trains and scores on."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch

from ..annotation import Annotation, Aspect, set_annotation
from ..claims import LabelledSentence
from ..tuples import get_tuples, set_tuples
from .benchmarks import read_carb, read_cteb, untype_loose_conditions
from .docs import read_line_format_docs, to_doc, to_scoring_doc, write_docs
from .pool import RawSentence, sample_sentences
from .propbank import read_role_tables, roles_to_drafts
from .retyping import STYLES, retype, vary_typing
from .silver import read_cycleoie, read_tupleinf, restore_brackets
from .splits import HeldOut, sentence_key, split_of
from .standoff import read_standoff
from .treebank import join_trees, read_documents_with_parses, read_trees, wrap_line

_FLAGS: tuple[Aspect, ...] = ("negated", "modality", "attribution", "mood")
_UNTYPED: tuple[Aspect, ...] = ("kinds", "lists", *_FLAGS)
ANNOTATIONS = {
    "carb": Annotation(1, _UNTYPED),
    "cteb": Annotation(2, ("lists", *_FLAGS)),
    "imojie": Annotation(3, _UNTYPED),
    "lsoie_gpt": Annotation(4, _UNTYPED),
    "tupleinf": Annotation(5, ("predicates", *_UNTYPED)),
    "propbank": Annotation(6, ("predicates", "lists", *_FLAGS)),
}
HELD_OUT_FILE = "held_out.json"
_LEAK = "sentence is held out"
_MAX_WORDS = 70  # longer silver "sentences" are mostly menus and tables
_SHARE_WRAPPED = 0.05


def convert_assets(assets: Path, output: Path) -> dict[str, Any]:
    """Write `train/`, `dev/` and `test/`, and return what each corpus kept and dropped."""
    converter = _Converter(assets, output)
    converter.write_scoring_sets()
    converter.write_training_sets()
    return converter.report


def read_held_out(corpus: Path, also: Iterable[str] = ()) -> HeldOut:
    return HeldOut([*json.loads((corpus / HELD_OUT_FILE).read_text(encoding="utf-8")), *also])


def sample_unlabelled(assets: Path, corpus: Path, size: int) -> list[RawSentence]:
    """Raw sentences of the training documents that are neither held out nor labelled."""
    vocab = spacy.blank("en").vocab
    paths = (corpus / "train" / f"{name}.spacy" for name in ("labelled", "uncertain"))
    labelled = (doc.text for path in paths for doc in DocBin().from_disk(path).get_docs(vocab))
    return sample_sentences(assets, size, read_held_out(corpus, labelled))


def find_leaks(corpus: Path) -> list[str]:
    """Training sentences that are held out, or nearly equal one that is."""
    held_out = read_held_out(corpus)
    vocab = spacy.blank("en").vocab
    return [
        f"{path.name}: {sentence.text}"
        for path in sorted((corpus / "train").glob("*.spacy"))
        for doc in DocBin().from_disk(path).get_docs(vocab)
        for sentence in doc.sents
        if sentence.text in held_out
    ]


class _Converter:
    def __init__(self, assets: Path, output: Path) -> None:
        self.assets, self.output = assets, output
        self.nlp = spacy.blank("en")
        self.random = random.Random(0)
        self.report: dict[str, Any] = {}
        self.dropped: Counter[str] = Counter()
        self.held_out = HeldOut(())
        self.gold = {
            "carb": [s for n in ("dev", "test") for s in read_carb(assets / f"carb/gold/{n}.tsv")],
            "cteb": read_cteb(assets / "cteb/gold.txt"),
        }
        self.carb = {name: _lines(assets / f"carb/{name}.txt") for name in ("dev", "test")}
        self.carb_keys = [set(map(sentence_key, self.carb[name])) for name in ("test", "dev")]

    def write_scoring_sets(self) -> None:
        held_out = [*self.carb["test"], *_lines(self.assets / "labels/held_out.txt")]
        for split in ("dev", "test"):
            treebank = self.assets / f"ud_ewt/en_ewt-ud-{split}.conllu"
            sets = {
                name: [
                    to_scoring_doc(self.nlp, s, ANNOTATIONS[name]) for s in self._gold(name, split)
                ]
                for name in self.gold
            }
            sets["labelled"] = list(self._standoff(split))
            sets["ewt"] = list(read_documents_with_parses(self.nlp.vocab, treebank))
            for name, docs in sets.items():
                write_docs(docs, self.output / split / f"{name}.spacy")
                held_out += [sentence.text for doc in docs for sentence in doc.sents]
            for style in STYLES:
                retyped = (retype(doc, style) for doc in sets["labelled"])
                write_docs(retyped, self.output / split / f"labelled_{style}.spacy")
        items = list(self._standoff("test_items"))
        write_docs(items, self.output / "test/items.spacy")
        held_out += [doc.text for doc in items]
        for path in sorted(self.assets.glob("crossre/*.json")):
            held_out += [" ".join(json.loads(line)["sentence"]) for line in _lines(path)]
        (self.output / HELD_OUT_FILE).write_text(json.dumps(held_out), encoding="utf-8")
        self.held_out = HeldOut(held_out)

    def write_training_sets(self) -> None:
        for name in self.gold:
            sentences = (
                LabelledSentence(
                    restore_brackets(s.text), tuple(map(untype_loose_conditions, s.claims))
                )
                for s in self._gold(name, "train")
            )
            self._write(name, self._ground(name, sentences))
        for name, pattern, read in (
            ("imojie", "cycleoie/imojie_sample/*", read_cycleoie),
            ("lsoie_gpt", "cycleoie/lsoie_gpt/examples/*", read_cycleoie),
            ("tupleinf", "tupleinf/*_pt*.md", read_tupleinf),
        ):
            files = (read(path, self.dropped) for path in sorted(self.assets.glob(pattern)))
            self._write(name, self._ground(name, chain.from_iterable(files)))
        self._write_own("labelled", chain(self._standoff("train"), self._written("written")))
        self._write("ewt", self._treebank())
        self._write_own("tuning", chain(self._standoff("items"), self._written("tuning")))
        self._write_own("uncertain", self._standoff("uncertain"))

    def _written(self, folder: str) -> Iterator[Doc]:
        for path in sorted(self.assets.glob(f"labels/{folder}/*.txt")):
            yield from read_line_format_docs(self.nlp, path)

    def _write_own(self, name: str, docs: Iterable[Doc]) -> None:
        kept = (doc for doc in docs if self._may_train_on(doc, len(get_tuples(doc))))
        self._write(name, (vary_typing(doc, self.random) for doc in kept))

    def _gold(self, name: str, split: str) -> Iterator[LabelledSentence]:
        return (s for s in self.gold[name] if split_of(s.text, *self.carb_keys) == split)

    def _standoff(self, name: str) -> Iterator[Doc]:
        return read_standoff(self.nlp, self.assets / f"labels/{name}.jsonl", self.assets)

    def _may_train_on(self, text: str | Doc, n_tuples: int) -> bool:
        sentences = text.sents if isinstance(text, Doc) else ()
        is_leak = any(part in self.held_out for part in (text, *sentences))
        self.dropped[_LEAK] += n_tuples * is_leak
        return not is_leak

    def _ground(self, name: str, sentences: Iterable[LabelledSentence]) -> Iterator[Doc]:
        seen = set()
        for sentence in sentences:
            key, n_tuples = sentence_key(sentence.text), len(sentence.claims)
            if key in seen:
                self.dropped["sentence is repeated"] += n_tuples
            elif len(sentence.text.split()) > _MAX_WORDS:
                self.dropped["sentence is too long"] += n_tuples
            elif self._may_train_on(sentence.text, n_tuples):
                doc = to_doc(self.nlp, sentence, ANNOTATIONS[name], self.dropped)
                if get_tuples(doc):
                    yield doc
            seen.add(key)

    def _treebank(self) -> Iterator[Doc]:
        tables = read_role_tables(self.assets / "propbank_ewt/ewt")
        trees = []
        for tree in read_trees(self.assets / "ud_ewt/en_ewt-ud-train.conllu"):
            n_predicates = sum(row[3] != "-" for row in tables.get(tree.sent_id, ()))
            if self._may_train_on(join_trees(self.nlp.vocab, [tree]).text, n_predicates):
                is_wrapped = self.random.random() < _SHARE_WRAPPED
                position = self.random.randrange(len(tree.words))
                trees.append(wrap_line(tree, position) if is_wrapped else tree)
        # The parser must meet sentence boundaries; sentences of one length need no padding.
        self.random.shuffle(trees)
        trees.sort(key=lambda tree: len(tree.words))
        for group in minibatch(trees, 2):
            doc = join_trees(self.nlp.vocab, group)
            drafts = [
                draft
                for tree, sentence in zip(group, doc.sents, strict=True)
                if tree.sent_id in tables
                for draft in roles_to_drafts(sentence, tables[tree.sent_id], self.dropped)
            ]
            set_tuples(doc, drafts)
            set_annotation(doc, ANNOTATIONS["propbank"])
            yield doc

    def _write(self, name: str, docs: Iterable[Doc]) -> None:
        kept = list(docs)
        self.random.shuffle(kept)  # so that any prefix is a fair sample
        write_docs(kept, self.output / "train" / f"{name}.spacy")
        self.report[name] = {
            "sentences": sum(1 for doc in kept for _ in doc.sents),
            "tuples": sum(len(get_tuples(doc)) for doc in kept),
            "dropped": dict((+self.dropped).most_common()),
        }
        self.dropped.clear()


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()
