"""How often graph nodes merge rightly by name, on a file of ELEVANT's gold entity links.

python benchmarks/node_names.py assets/kb-linking/elevant/news-fair-v2-no-coref.benchmark.jsonl
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import combinations, pairwise
from pathlib import Path

from spacy_cte.boundaries import sentence_starts
from spacy_cte.documents.names import Names
from spacy_cte.knowledge.names import name_key

PERSON = "Q215627"


def main(path: Path) -> None:
    uses = defaultdict(set)  # of each name: (document, entity)
    counts, merged = Counter(), Counter()
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
        article = json.loads(line)
        text = article["text"]
        names = Names(text[a:b] for a, b in pairwise([0, *sentence_starts(text), len(text)]))
        for label in article["labels"]:
            mention = " ".join(text[slice(*label["span"])].split())
            is_entity = label["entity_id"][0] == "Q" and label["entity_id"][1:].isdigit()
            if not is_entity or label.get("parent") is not None or not mention[:1].isupper():
                continue
            kind = "person" if PERSON in label["type"] else "other"
            group = f"{kind}, {'several words' if ' ' in mention else 'one word'}"
            name = names.full_name(mention)
            counts[group] += 1
            merged[group] += bool(name)
            if name:
                uses[name_key(name)].add((number, label["entity_id"]))
    for group, count in sorted(counts.items()):
        print(f"{group}: {merged[group]} of {count} mentions count as a full name")
    pairs = [a[1] == b[1] for use in uses.values() for a, b in combinations(use, 2) if a[0] != b[0]]
    print(f"merges between two documents: {sum(pairs)} of {len(pairs)} join the same entity")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
