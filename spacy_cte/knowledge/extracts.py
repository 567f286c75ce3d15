"""Entity records from the public extracts of Wikidata, DBpedia and YAGO in `assets/`."""

import csv
import gzip
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .dumps.tsv import TSV_COLUMNS, split_language
from .entities import Entity
from .sources import read_source

OTHER_GRAPHS = {"dbpedia": ("dbpedia50", "head,tail,relation"), "yago": ("yago3-10", TSV_COLUMNS)}

# The other extracts have no sitelinks. FB15k holds only well-known items, which have many.
_FB15K_SITELINKS = 10


def read_wikidata_extracts(folder: Path) -> Iterator[Entity]:
    yield from _kgtk(folder / "kgtk")
    for item in _json(folder / "fb15k/entity2wikidata.json").values():
        aliases = tuple(item["alternatives"] or ())
        texts = (item["label"] or "", item["description"] or "")
        yield Entity(item["wikidata_id"], *texts, aliases, sitelinks=_FB15K_SITELINKS)
    for name in ("types/en/types.json", "relations/en/relations.json"):
        for id_, item in _json(folder / "codex" / name).items():
            yield _described(id_, label=item["label"] or "", description=item["description"] or "")
    for id_, types in _json(folder / "codex/types/entity2types.json").items():
        yield Entity(id_, edges=tuple(("P31", type_id) for type_id in types))
    yield from _edges(_rows(folder.glob("codex/triples/*/*.txt")))
    yield from _edges(_rows((folder / f"wd50k/{n}.txt" for n in ("train", "valid", "test")), ","))


def read_other_graph(folder: Path, name: str) -> Iterator[Entity]:
    subfolder, columns = OTHER_GRAPHS[name]
    for path in sorted((folder / subfolder).glob("*.txt")):
        yield from read_source(path, columns=columns)


def wikipedia_titles(folder: Path) -> dict[str, str]:
    """The id of each English Wikipedia title that the extracts give."""
    items = _json(folder / "fb15k/entity2wikidata.json").values()
    urls = [(item["wikipedia"], item["wikidata_id"]) for item in items]
    urls += [(t["wiki"], id_) for id_, t in _json(folder / "codex/types/en/types.json").items()]
    return {unquote(url.partition("/wiki/")[2]).replace("_", " "): id_ for url, id_ in urls if url}


def _kgtk(folder: Path) -> Iterator[Entity]:
    def pairs(name: str) -> Iterator[tuple[str, str]]:
        with gzip.open(folder / f"{name}.tsv.gz", "rt", encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                yield row["node1"], split_language(row["node2"])[0]

    yield from (_described(id_, label=text) for id_, text in pairs("labels.en"))
    yield from (Entity(id_, description=text) for id_, text in pairs("descriptions.en"))
    yield from (Entity(id_, aliases=(text,)) for id_, text in pairs("aliases.en"))
    for relation in ("P31", "P279"):
        yield from _edges((head, relation, tail) for head, tail in pairs(f"derived.{relation}"))


def _described(id_: str, *, label: str = "", description: str = "") -> Entity:
    return Entity(id_, label, description, is_property=id_.startswith("P"))


def _edges(triples: Iterable[Iterable[str]]) -> Iterator[Entity]:
    return (Entity(head, edges=((relation, tail),)) for head, relation, tail in triples)


def _rows(paths: Iterable[Path], delimiter: str = "\t") -> Iterator[list[str]]:
    for path in sorted(paths):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.reader(file, delimiter=delimiter, quoting=csv.QUOTE_NONE)


def _json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
