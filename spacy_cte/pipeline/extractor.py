"""`cte`: the whole extractor as one component of someone else's pipeline."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import Any, Self

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..tuples import DEFAULT_EXTENSION, copy_tuples, register_extension

_UNUSED = ["ner", "syntax_re"]


class Extractor:
    """Runs an extraction pipeline on the Doc's text, and takes over nothing but its tuples."""

    def __init__(self, name: str, source: str, extension: str, settings: dict[str, Any]) -> None:
        self.name, self.source, self.extension = name, source, extension
        self.settings = {f"components.{k}": v for k, v in settings.items() if v is not None}
        register_extension(extension)

    @cached_property
    def pipeline(self) -> Language:
        return self._load(self.source)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 64) -> Iterator[Doc]:
        register_extension(self.extension)  # an unpickled pipeline has not run `__init__`
        hosts, sources = tee(stream)
        # The host has already accepted the text's length.
        tokenized = (self.pipeline.tokenizer(doc.text) for doc in sources)
        extension = self.pipeline.get_pipe("cte_argument").extension  # type: ignore[attr-defined]
        for own, host in zip(
            self.pipeline.pipe(tokenized, batch_size=batch_size), hosts, strict=True
        ):
            copy_tuples(own, extension, host, self.extension)
            yield host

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

    def _load(self, source: str | Path) -> Language:
        return spacy.load(source, exclude=_UNUSED, config=self.settings)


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
