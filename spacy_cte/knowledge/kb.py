"""A base behind spaCy's `KnowledgeBase` interface, for its `entity_linker` and other users."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.kb import Candidate, KnowledgeBase
from spacy.tokens import Span
from spacy.vocab import Vocab

from .names import name_key
from .store import Store
from .table import WIDTH, unpack_vectors


class SqliteKnowledgeBase(KnowledgeBase):
    def __init__(self, vocab: Vocab, source: str | Path | bytes | None = None) -> None:
        super().__init__(vocab, WIDTH)
        self.store = None if source is None else Store(source)

    def __reduce__(self) -> tuple[Any, ...]:
        return SqliteKnowledgeBase, (self.vocab, self.store.source if self.store else None)

    def __len__(self) -> int:
        return len(self.store) if self.store else 0

    def is_empty(self) -> bool:
        return not self.store

    def get_candidates(self, mention: Span) -> list[Candidate]:
        return self.get_alias_candidates(mention.text)

    def get_alias_candidates(self, alias: str) -> list[Candidate]:
        matches = self.store.matches(name_key(alias)) if self.store else ()
        total = sum(match.weight for match in matches)
        return [
            Candidate(
                self,
                self.vocab.strings.add(match.node.id),
                match.node.popularity,
                self.get_vector(match.node.id),
                self.vocab.strings.add(alias),
                match.weight / total,
            )
            for match in matches
        ]

    def get_vector(self, entity: str) -> list[float]:
        """Zeros for an unknown entity, as in spaCy's own base."""
        node = self.store.entity(entity) if self.store else None
        return unpack_vectors([node.vector])[0].tolist() if node else [0.0] * WIDTH

    def to_bytes(self, **kwargs: Any) -> bytes:
        return self.store.to_bytes() if self.store else b""

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> None:
        self.store = Store(bytes_data) if bytes_data else None

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        if self.store:
            self.store.to_disk(Path(path))
        else:
            Path(path).write_bytes(b"")

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self.store = Store(path) if Path(path).stat().st_size else None
