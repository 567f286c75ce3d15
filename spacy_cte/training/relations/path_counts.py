"""The shortest dependency paths between related entities: the paper's Figures 3 and 4."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ...relations.docs import plain_doc
from ...relations.sentences import Sentence
from ..reporting import save_figure
from .syntax import TUPLE_STAGES, Step, Tree, parser_labels

Counts = dict[str, Counter[Any]]  # for each group of relations
_MAX_ROWS = 20  # of a panel


def relation_paths(
    nlp: Language, sentences: Sequence[Sentence]
) -> Iterator[tuple[str, list[Step]]]:
    """Each relation's label and path. The parser keeps the given words and sentences."""
    parser_labels(nlp)
    related = [sentence for sentence in sentences if sentence.links]
    parsed = nlp.pipe((plain_doc(nlp.vocab, s) for s in related), disable=TUPLE_STAGES)
    for sentence, doc in zip(related, parsed, strict=True):
        tree = Tree(doc[:])
        for head, tail, label in sentence.relations:
            yield label, tree.path(tree.top(*head[:2]), tree.top(*tail[:2]))


def count_paths(nlp: Language, corpora: Mapping[str, Sequence[Sentence]]) -> dict[str, Counts]:
    """Counts of the paths' labels and lengths, by corpus and by relation type."""
    tables: dict[str, Counts] = defaultdict(lambda: defaultdict(Counter))
    for name, sentences in corpora.items():
        for label, path in relation_paths(nlp, sentences):
            for grouping, group in (("file", name), ("relation", label)):
                tables[f"labels by {grouping}"][group].update(step.label for step in path)
                tables[f"lengths by {grouping}"][group][len(path)] += 1
    if not tables:
        raise ValueError("The files hold no relation.")
    return dict(tables)


def plot_paths(tables: Mapping[str, Counts], output: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(15, 12), layout="constrained")
    for axis, (title, counts) in zip(figure.subplots(2, 2).flat, tables.items(), strict=True):
        rows = [row for row, _ in sum(counts.values(), Counter()).most_common(_MAX_ROWS)]
        rows, groups = sorted(rows) if title.startswith("lengths") else rows, sorted(counts)
        if title.endswith("file"):
            for index, group in enumerate(groups):
                places = [row + 0.8 * (index + 0.5) / len(groups) - 0.4 for row in range(len(rows))]
                axis.bar(
                    places, [counts[group][row] for row in rows], 0.8 / len(groups), label=group
                )
            axis.set_xticks(range(len(rows)), map(str, rows), rotation=60)
            for text in axis.legend().get_texts():
                text.set_parse_math(False)
        else:
            cells = [[counts[group][row] for group in groups] for row in rows]
            axis.imshow(cells or [[0]], cmap="Blues", aspect="auto", alpha=0.6)
            axis.set_xticks(range(len(groups)), groups, rotation=90, parse_math=False)
            axis.set_yticks(range(len(rows)), map(str, rows))
            for y, line in enumerate(cells):
                for x, count in enumerate(line):
                    axis.text(x, y, str(count), ha="center", va="center", fontsize=8)
        axis.set_title(f"Path {title}")
    save_figure(figure, output, dpi=80)
