"""`cte`: the whole extractor as one component of someone else's pipeline."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import spacy
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..batching import BATCH_WORDS, bounded_batches
from ..models.backends import for_device
from ..tuples import DEFAULT_EXTENSION, copy_tuples, register_extension

_UNUSED = ["ner", "syntax_re"]


class Extractor(Pipe):
    """Runs an extraction pipeline on the Doc's text, and takes over nothing but its tuples."""

    def __init__(self, name: str, source: str, extension: str, settings: dict[str, Any]) -> None:
        self.name, self.source, self.extension = name, source, extension
        self.settings = {f"components.{k}": v for k, v in settings.items() if v is not None}
        register_extension(extension)

    @cached_property
    def pipeline(self) -> Language:
        return self._load(self.source)

    def __call__(self, doc: Doc) -> Doc:
        self._extract([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 64) -> Iterator[Doc]:
        for docs in bounded_batches(stream, len, BATCH_WORDS, batch_size):
            try:
                self._extract(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def memory_zone(self, mem: Any = None) -> AbstractContextManager[Any]:
        """Entered with the host's zone, since the extractor has a vocabulary of its own."""
        return self.pipeline.memory_zone(mem)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.pipeline.to_disk(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.pipeline = self._load(Path(path))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.pipeline.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.pipeline.from_bytes(data)
        return self

    def _extract(self, hosts: list[Doc]) -> None:
        register_extension(self.extension)  # an unpickled pipeline has not run `__init__`
        # The host has already accepted the text's length.
        tokenized = (self.pipeline.tokenizer(host.text) for host in hosts)
        extension = self.pipeline.get_pipe("cte_argument").extension  # type: ignore[attr-defined]
        extracted = self.pipeline.pipe(tokenized, batch_size=len(hosts))
        for own, host in zip(extracted, hosts, strict=True):
            copy_tuples(own, extension, host, self.extension)

    def _load(self, source: str | Path) -> Language:
        return for_device(spacy.load(source, exclude=_UNUSED, config=self.settings))


@Language.factory(
    "cte",
    assigns=[f"doc._.{DEFAULT_EXTENSION}"],
    default_config={
        "pipeline": "en_cte",
        "extension": DEFAULT_EXTENSION,
        "threshold": None,
        "split_lists": None,
        "kb": None,
    },
)
def make_extractor(
    nlp: Language,
    name: str,
    pipeline: str,
    extension: str,
    threshold: float | None,
    split_lists: bool | None,
    kb: str | None,
) -> Extractor:
    if nlp.lang not in ("en", "xx"):
        raise ValueError(f"{name} reads English, but this pipeline's language is {nlp.lang!r}.")
    settings = {
        "cte_argument.extension": extension,
        "cte_argument.threshold": threshold,
        "cte_argument.split_lists": split_lists,
        "wikidata_linker.kb": kb,
    }
    return Extractor(name, pipeline, extension, settings)
