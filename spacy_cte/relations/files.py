"""Labelled sentences in files: JSON Lines in CrossRE's layout, and brat."""

import json
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc, Span

from ..corpus.brat import BratDocument, read_brat
from ..corpus.silver import restore_brackets
from ..documents.files import open_output
from ..documents.readers import read_named_text
from ..pipeline.senter import split_sentences
from .docs import to_sentences
from .sentences import Entity, Sentence

FORMAT_VERSION = 1


def read_sentences(path: Path) -> list[Sentence]:
    """A brat file or folder; anything else is read as JSON Lines."""
    if path.is_dir() or path.suffix == ".ann":
        return [sentence for document in read_brat(path) for sentence in _from_brat(document)]
    sentences = []
    for number, line in enumerate(read_named_text(path).split("\n"), 1):
        try:
            sentences += _from_record(json.loads(line)) if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"{path}, line {number} is not JSON: {error.msg}.") from None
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
    match record:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise ValueError(f"it is in format {version}. Upgrade en-cte to read it.")
        case {"sentence": list(words), "ner": list(entities), "relations": list(relations)}:
            yield _sentence(words, entities, relations, 0, record.get("exhaustive") is not False)
        case {"sentences": list(parts), "ner": list(entities), "relations": list(relations)} if all(
            isinstance(part, list) for part in (*parts, *entities, *relations)
        ) and len(parts) == len(entities) == len(
            relations
        ):  # SciERC's layout: a document a line, with words counted from its start
            offsets = accumulate(map(len, parts), initial=0)
            yield from map(_sentence, parts, entities, relations, offsets)
        case _:
            raise ValueError('expected an object with the lists "sentence", "ner" and "relations".')


def _sentence(
    words: list[Any], ner: list[Any], rows: list[Any], offset: int, exhaustive: bool = True
) -> Sentence:
    if not all(isinstance(word, str) and word for word in words):
        raise ValueError('"sentence" must be a list of words, none of them empty.')
    entities, relations = {}, []
    for row in ner:
        match row:
            case [int(a), int(b), str(kind)] if offset <= a <= b < offset + len(words):
                entities[a, b] = Entity(a - offset, b - offset + 1, kind)
            case _:
                raise ValueError(
                    f"the entity {row} is not [first word, last word, type] with words "
                    f"from {offset} to {offset + len(words) - 1}."
                )
    for row in rows:
        match row:
            case [int(a), int(b), int(c), int(d), str(label), *_] if label:
                if not {(a, b), (c, d)} <= entities.keys():
                    raise ValueError(f'the relation {row[:5]} joins words that are not in "ner".')
                relations.append((entities[a, b], entities[c, d], label))
            case _:
                raise ValueError(f"the relation {row} is not [first, last, first, last, label].")
    return Sentence.build(map(restore_brackets, words), entities.values(), relations, exhaustive)


def _from_brat(document: BratDocument) -> Iterator[Sentence]:
    """An entity grows to whole words and over its gaps. Sentences that a relation joins are one."""
    doc = spacy.blank("en").make_doc(document.text)
    spans: dict[str, Any] = {
        name: _cover(doc, min(entity.offsets)[0], max(entity.offsets)[1], entity.type)
        for name, entity in document.entities.items()
    }
    spans |= {name: spans.get(event.trigger) for name, event in document.events.items()}
    links = [(spans.get(r.head), spans.get(r.tail), r.type) for r in document.relations]
    links = [(head, tail, label) for head, tail, label in links if head and tail]
    for group in [*([span] for span in spans.values() if span), *(link[:2] for link in links)]:
        for token in doc[min(s.start for s in group) + 1 : max(s.end for s in group)]:
            token.is_sent_start = False
    yield from (
        sentence
        for sentence, _ in to_sentences(split_sentences(doc), filter(None, spans.values()), links)
    )


def _cover(doc: Doc, start: int, end: int, label: str) -> Span | None:
    return doc.char_span(start, end, label, alignment_mode="expand")
