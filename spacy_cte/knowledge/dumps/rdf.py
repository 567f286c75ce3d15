"""Entity records from N-Triples and Turtle."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from ...lines import line_fault
from ..entities import Entity
from .triples import edge_records, text_records

MAX_NESTING = 2000  # far deeper triple terms overflow the parser's stack, and lists its memory

_WIKIDATA_IRI = re.compile(r"https?://www\.wikidata\.org/(?:entity|prop/direct)/([QP]\d+)")
_WIKIMEDIA_IRI = re.compile(r"https?://[\w.-]*\bwiki(?:data|pedia|media)\.org/|http://wikiba\.se/")
_TRIPLE_TERM = b"<<("
_MAX_READ = 4096  # bytes


def read_rdf(lines: Iterable[str], source: Path, syntax: str) -> Iterator[Entity]:
    """`syntax` is `nt` or `ttl`. Blank nodes, and literals other than English text, are skipped."""
    feed = _Feed(lines, source)
    try:
        # Lenient about IRIs, as DBpedia's and YAGO's own dumps have invalid ones.
        for triple in parse(feed, RdfFormat.from_extension(syntax), lenient=True):  # type: ignore[arg-type]
            feed.n_open_terms = 0
            head, value = _node_id(triple.subject), triple.object
            if head and isinstance(value, Literal):
                yield from text_records(head, triple.predicate.value, value.value, value.language)
            elif head and (tail := _node_id(value)) and (relation := _node_id(triple.predicate)):
                yield from edge_records(head, relation, tail)
    except SyntaxError as error:
        cause = " ".join(error.msg.partition(": ")[2][:200].split())
        raise line_fault(source, error.lineno or feed.number, cause) from None
    except MemoryError:  # how the parser reports that its buffer is full
        cause = "a term that starts here or earlier is longer than 16 MB, or is not closed"
        raise line_fault(source, feed.number, cause) from None


class _Feed:
    """Lines as the binary file that the parser wants, up to the limit of nesting."""

    def __init__(self, lines: Iterable[str], source: Path) -> None:
        self._lines, self._source, self._rest = iter(lines), source, io.BytesIO()
        self.number = 0  # of the line that is being read
        self.n_open_terms = 0  # since the last triple; one that a read cuts in two is missed
        self._depth = 0  # of brackets since the last full stop; those inside text count too

    def read(self, size: int) -> bytes:
        size = min(size, _MAX_READ)
        if not (data := self._rest.read(size)):
            self.number += 1
            self._rest = io.BytesIO(next(self._lines, "").encode())
            data = self._rest.read(size)
        self.n_open_terms += data.count(_TRIPLE_TERM)
        self._depth += sum(map(data.count, b"([")) - sum(map(data.count, b")]"))
        if max(self.n_open_terms, self._depth) > MAX_NESTING:
            cause = f"it is nested more than {MAX_NESTING:,} deep"
            raise line_fault(self._source, self.number, cause)
        if data.endswith(b".\n"):
            self._depth = 0
        return data


def _node_id(term: Any) -> str | None:
    """Wikidata's entities get their short ids; its statements and pages are not nodes."""
    if not isinstance(term, NamedNode):
        return None
    if short := _WIKIDATA_IRI.fullmatch(term.value):
        return short[1]
    return None if _WIKIMEDIA_IRI.match(term.value) else term.value
