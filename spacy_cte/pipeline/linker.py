"""`wikidata_linker`: links names to the entities of a knowledge base."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab

from ..knowledge.graph import GRAPHS_EXTENSION, graph_arrays, two_hop_graph
from ..knowledge.names import MAX_WORDS

# Most pipelines have no base, so the code for one is imported when it is opened.
if TYPE_CHECKING:
    from ..knowledge.kb import SqliteKnowledgeBase

LINKS_KEY = "wikidata"
THRESHOLD = 0.6
BUNDLED_FILE = "bundled.kb"


class WikidataLinker:
    """Writes a span for each link: `kb_id_` is the entity's id and `label_` its label.

    The group's `attrs["scores"]` holds the probabilities.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        kb: str | Path | None,
        spans_key: str,
        graphs: bool,
        threshold: float,
        max_words: int,
        names_only: bool,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"{name}: threshold must be from 0 to 1, not {threshold}.")
        if max_words < 1:
            raise ValueError(f"{name}: max_words must be at least 1, not {max_words}.")
        self.vocab, self.name, self.spans_key, self.graphs = vocab, name, spans_key, graphs
        self.threshold, self.max_words, self.names_only = threshold, max_words, names_only
        self._chosen = self._open(kb) if kb else None
        self._bundled: SqliteKnowledgeBase | None = None
        self._register_extension()

    @property
    def kb(self) -> "SqliteKnowledgeBase":
        """The base of the `kb` setting, else the bundled one, which may be empty."""
        return self._chosen or self._bundled or self._open(None)

    def bundle(self, path: str | Path | None) -> None:
        """Make a base part of the pipeline, so that saving the pipeline copies it."""
        self._bundled = self._open(path) if path else None

    def __call__(self, doc: Doc) -> Doc:
        kb, links = self._chosen or self._bundled, []
        if store := kb.store if kb else None:
            from ..knowledge.linking import link_entities

            found = link_entities(doc, store, max_words=self.max_words, names_only=self.names_only)
            links = [link for link in found if link.probability >= self.threshold]
        doc.spans[self.spans_key] = SpanGroup(
            doc,
            name=self.spans_key,
            attrs={"scores": [link.probability for link in links]},
            spans=[Span(doc, start, end, e.label, kb_id=e.id) for start, end, e, _ in links],
        )
        if self.graphs:
            self._register_extension()  # a spawned process has not run the constructor
            graphs = [two_hop_graph(store, link.entity) for link in links] if store else []
            doc._.set(GRAPHS_EXTENSION, graph_arrays(graphs))
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        file = Path(path) / BUNDLED_FILE
        file.parent.mkdir(parents=True, exist_ok=True)
        if self._bundled:
            self._bundled.to_disk(file)
        else:
            file.unlink(missing_ok=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path) / BUNDLED_FILE
        self.bundle(file if file.exists() else None)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._bundled.to_bytes() if self._bundled else b""

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._bundled = self._open(bytes_data) if bytes_data else None
        return self

    def _open(self, source: str | Path | bytes | None) -> "SqliteKnowledgeBase":
        from ..knowledge.kb import SqliteKnowledgeBase

        return SqliteKnowledgeBase(self.vocab, source)

    def _register_extension(self) -> None:
        if self.graphs and not Doc.has_extension(GRAPHS_EXTENSION):
            Doc.set_extension(GRAPHS_EXTENSION, default=None)


@Language.factory(
    "wikidata_linker",
    assigns=["doc.spans"],
    default_config={
        "kb": None,
        "spans_key": LINKS_KEY,
        "graphs": False,
        "threshold": THRESHOLD,
        "max_words": MAX_WORDS,
        "names_only": True,
    },
)
def make_wikidata_linker(
    nlp: Language,
    name: str,
    kb: str | None,
    spans_key: str,
    graphs: bool,
    threshold: float,
    max_words: int,
    names_only: bool,
) -> WikidataLinker:
    return WikidataLinker(
        nlp.vocab,
        name,
        kb=kb,
        spans_key=spans_key,
        graphs=graphs,
        threshold=threshold,
        max_words=max_words,
        names_only=names_only,
    )
