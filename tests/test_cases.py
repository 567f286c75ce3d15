"""Faults that users of other extractors meet. These sentences are held out of training."""

import json
from pathlib import Path

import pytest

LINES = (Path(__file__).parent / "cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = list(map(json.loads, LINES))


def has(item, name, wanted):
    """A string is part of the field, whatever its case; False means that the field is absent."""
    if name in ("negated", "mood"):
        return getattr(item, name) == wanted
    fields = [c for c in item.constraints if c.kind == name] or [getattr(item, name, None)]
    fields += item.arguments if name == "object" else ()
    text = " ".join(field.text for field in fields if field)
    return not text if wanted is False else wanted.lower() in text.lower()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_case(shipped, case):
    tuples = shipped(case["text"])._.tuples

    def is_found(pattern):
        return any(all(has(item, *wish) for wish in pattern.items()) for item in tuples)

    assert [pattern for pattern in case["expect"] if not is_found(pattern)] == []
    assert [pattern for pattern in case["forbid"] if is_found(pattern)] == []
