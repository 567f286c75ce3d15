"""CaRB's tab format: sentence, confidence, relation, then the arguments."""

from collections.abc import Iterable
from typing import TextIO

from ..fields import ASSERTED, Record, status
from .characters import one_line


def write_carb(records: Iterable[Record], file: TextIO) -> None:
    for record in records:
        further = filter(None, [record["object"], *record["arguments"], *record["constraints"]])
        cells = [
            record["sentence"],
            str(record["confidence"]),
            record["relation"]["text"],
            record["subject"]["text"] if record["subject"] else "",
            *(field["text"] for field in further),
        ]
        if (standing := status(record)) != ASSERTED:
            source = f" ({record['attribution']['text']})" if record["attribution"] else ""
            cells.append(f"C: {standing}{source}")  # CaRB's mark for the context of a claim
        file.write("\t".join(map(one_line, cells)) + "\n")
