"""JSON Lines: the records as they are."""

import json
from collections.abc import Iterable
from typing import TextIO

from ..fields import Record

# Legal in a JSON string, but some readers of lines take them for line ends.
_LINE_SEPARATORS = "\x85\u2028\u2029"


def write_jsonl(records: Iterable[Record], file: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for record in records:
        line = encode(record)
        for separator in _LINE_SEPARATORS:
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(line + "\n")
