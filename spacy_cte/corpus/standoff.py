"""Stand-off labels: tuples as offsets into the raw corpora, with none of their text."""

import hashlib
import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotation import Annotation, set_annotation
from ..drafts import Draft, Part
from ..lines import line_fault, read_lines
from ..tuples import set_tuples
from .docs import mark_sentences
from .grounding import tokens_at
from .line_format import ITEM_BREAK
from .raw import CLEANER_VERSION, read_documents

_MAX_LINE = 1_000_000  # characters


def read_standoff(nlp: Language, path: Path, assets: Path) -> Iterator[Doc]:
    """A record names a `file` of the assets and a `document` in it. Its `offsets` are a
    sentence's start and end, after those of its lead-in if it has one. `cleaner` is its version.
    """
    documents = lru_cache(maxsize=1)(read_documents)  # records are sorted by file
    for number, line in enumerate(read_lines(path, _MAX_LINE), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if record["cleaner"] != CLEANER_VERSION:
                raise ValueError(
                    f"it has version {record['cleaner']!r}, and this release reads version "
                    f"{CLEANER_VERSION}"
                )
            doc = _to_doc(nlp, record, documents(assets / record["file"])[record["document"]])
        except (ValueError, OSError) as error:
            raise line_fault(path, number, error) from None
        except (LookupError, TypeError, OverflowError, RecursionError) as error:
            raise line_fault(path, number, f"it is no stand-off record ({error!r})") from None
        yield doc


def _to_doc(nlp: Language, record: dict[str, Any], document: str) -> Doc:
    text = ITEM_BREAK.join(document[a:b] for a, b in minibatch(record["offsets"], 2))
    if record["hash"] != hashlib.sha256(text.encode()).hexdigest()[:8]:
        raise ValueError(f"the text in {record['file']} is not the one that was labelled")
    doc = mark_sentences(nlp.make_doc(text))
    set_tuples(doc, [_to_draft(doc, **data) for data in record["tuples"]])
    set_annotation(doc, Annotation())
    return doc


def _to_draft(doc: Doc, anchor: int, fields: list[Any], **flags: Any) -> Draft:
    parts = [Part(label, tokens_at(doc, pieces)) for label, pieces in fields]
    if not all(part.tokens for part in parts):
        raise ValueError("a field lies outside its sentence")
    return Draft(tokens_at(doc, [(anchor, anchor + 1)])[0], parts, **flags)
