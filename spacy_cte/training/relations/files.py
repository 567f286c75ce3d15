"""Labelled sentences in files: JSON Lines in CrossRE's layout, and brat."""

import json
from collections.abc import Iterable, Iterator
from io import StringIO
from pathlib import Path
from typing import Any

import numpy
import spacy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Span

from ...corpus.brat import BratDocument, read_brat
from ...corpus.silver import restore_brackets
from ...files import open_output, read_named_text
from ...pipeline.senter import split_sentences
from ...relations.docs import to_sentences
from ...relations.sentences import Entity, Sentence

FORMAT_VERSION = 1


def read_sentences(path: Path) -> list[Sentence]:
    """A brat file or folder; anything else is read as JSON Lines."""
    if path.is_dir() or path.suffix.lower() == ".ann":
        nlp = spacy.blank("en")
        return [sentence for item in read_brat(path) for sentence in _from_brat(nlp, item)]
    sentences: list[Sentence] = []
    for number, line in enumerate(StringIO(read_named_text(path), newline=None), 1):
        try:
            sentences += _from_record(json.loads(line)) if line.strip() else []
        except RecursionError:
            raise ValueError(f"{path}, line {number} is nested too deeply.") from None
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{path}, line {number} is not a whole JSON object: {error.msg}."
            ) from None
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    if not sentences:
        raise ValueError(f"{path} holds no sentence.")
    return sentences


def write_sentences(sentences: Iterable[Sentence], path: Path | None) -> None:
    with open_output(path) as file:
        for sentence in sentences:
            record = {
                "version": FORMAT_VERSION,
                "sentence": sentence.words,
                "ner": [[start, end - 1, kind] for start, end, kind in sentence.entities],
                "relations": [
                    [head.start, head.end - 1, tail.start, tail.end - 1, label]
                    for head, tail, label in sentence.relations
                ],
                "exhaustive": sentence.exhaustive,
            }
            file.write(json.dumps(record, ensure_ascii=False) + "\n")


def _from_record(record: Any) -> Iterator[Sentence]:
    json.dumps(record, ensure_ascii=False).encode()  # refuses an escape of half a character
    match record:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise ValueError(f"it is in format {version}. Upgrade en-cte to read it.")
        case {"exhaustive": value} if not isinstance(value, bool | None):
            raise ValueError(f'"exhaustive" must be true or false, not {json.dumps(value)}.')
        case {"sentence": list(words), "ner": list(entities), "relations": list(relations)}:
            rows = [(words, entities, relations)]
        # SciERC's layout: a document a line, with words counted from its start.
        case {"sentences": a, "ner": b, "relations": c} if _are_by_sentence(a, b, c):
            rows = list(zip(a, b, c, strict=True))
        case _:
            raise ValueError('expected an object with the lists "sentence", "ner" and "relations".')
    offset = 0
    for row in rows:
        yield _sentence(*row, offset, record.get("exhaustive") is not False)
        offset += len(row[0])


def _are_by_sentence(*columns: Any) -> bool:
    are_nested = (isinstance(c, list) and all(isinstance(x, list) for x in c) for c in columns)
    return all(are_nested) and len(set(map(len, columns))) == 1


def _sentence(
    words: list[Any], ner: list[Any], rows: list[Any], offset: int, exhaustive: bool
) -> Sentence:
    if not all(isinstance(word, str) and word for word in words):
        raise ValueError('"sentence" must be a list of words, none of them empty.')
    entities, relations = {}, []
    for row in ner:
        match row:
            case [int(a), int(b), str(kind)] if offset <= a <= b < offset + len(words):
                entities[a, b] = Entity(a - offset, b - offset + 1, kind.strip())
            case _:
                raise ValueError(
                    f"the entity {row} is not [first word, last word, type] with words "
                    f"from {offset} to {offset + len(words) - 1}."
                )
    for row in rows:
        match row:
            case [int(a), int(b), int(c), int(d), str(label), *_] if label.strip():
                if not {(a, b), (c, d)} <= entities.keys():
                    raise ValueError(f'the relation {row[:5]} joins words that are not in "ner".')
                relations.append((entities[a, b], entities[c, d], label.strip()))
            case _:
                raise ValueError(f"the relation {row} is not [first, last, first, last, label].")
    words = [restore_brackets(word.strip() or word) for word in words]
    return Sentence.build(words, entities.values(), relations, exhaustive)


def _from_brat(nlp: Language, document: BratDocument) -> list[Sentence]:
    """An entity grows to whole words and over its gaps. Sentences that a relation joins are one."""
    doc = nlp.make_doc(document.text)
    spans: dict[str, Span | None] = {
        name: doc.char_span(min(e.offsets)[0], max(e.offsets)[1], e.type, alignment_mode="expand")
        for name, e in document.entities.items()
    }
    spans |= {name: spans.get(event.trigger) for name, event in document.events.items()}
    entities = list(filter(None, spans.values()))
    ends = [(spans.get(r.head), spans.get(r.tail), r.type) for r in document.relations]
    links = [(head, tail, label) for head, tail, label in ends if head and tail]
    starts = numpy.zeros(len(doc), dtype="int64")
    for one, other in [*((span, span) for span in entities), *(link[:2] for link in links)]:
        starts[min(one.start, other.start) + 1 : max(one.end, other.end)] = -1
    unsigned: Any = starts.astype("uint64")
    doc = split_sentences(doc.from_array([SENT_START], unsigned))
    return [sentence for sentence, _ in to_sentences(doc, entities, links)]
