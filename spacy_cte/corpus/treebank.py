"""UD English EWT as Docs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab


@dataclass(frozen=True)
class Tree:
    sent_id: str
    text: str
    opens_paragraph: bool
    words: list[str]
    spaces: list[bool]
    heads: list[int]  # the root points to itself
    deps: list[str]

    @property
    def document(self) -> str:
        return self.sent_id.rpartition("-")[0]


def read_trees(path: Path) -> Iterator[Tree]:
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        comments = dict(line[2:].partition(" = ")[::2] for line in lines if line.startswith("#"))
        words, spaces, heads, deps = [], [], [], []
        group_end, group_space = 0, True  # of a written word that holds several: "don't"
        for row in (line.split("\t") for line in lines if not line.startswith("#")):
            has_space = "SpaceAfter=No" not in row[9]
            if "-" in row[0]:
                group_end, group_space = int(row[0].split("-")[1]), has_space
            elif "." not in row[0]:
                number = int(row[0])
                words.append(row[1])
                spaces.append(
                    has_space if number > group_end else number == group_end and group_space
                )
                heads.append((int(row[6]) or number) - 1)
                deps.append("ROOT" if row[7] == "root" else row[7])
        opens = any(key.startswith(("newpar", "newdoc")) for key in comments)
        yield Tree(comments["sent_id"], comments["text"], opens, words, spaces, heads, deps)


def join_trees(vocab: Vocab, trees: Sequence[Tree], *, paragraphs: bool = False) -> Doc:
    """One Doc of several sentences; with `paragraphs`, a blank line before each paragraph."""
    words: list[str] = []
    spaces: list[bool] = []
    heads: list[int] = []
    deps: list[str] = []
    for tree in trees:
        if words and paragraphs and tree.opens_paragraph:
            heads.append(len(words) - 1)
            spaces[-1:] = [False, False]
            words.append("\n\n")
            deps.append("dep")
        elif words:
            spaces[-1] = True
        heads += [len(words) + head for head in tree.heads]
        words += tree.words
        spaces += tree.spaces
        deps += tree.deps
    return Doc(vocab, words=words, spaces=spaces, heads=heads, deps=deps)


def wrap_line(tree: Tree, position: int) -> Tree:
    """Break the line after a word, so that the parser learns to read hard-wrapped text."""
    if not tree.spaces[position]:
        return tree
    after = position + 1
    heads = [head + (head >= after) for head in tree.heads]
    return Tree(
        tree.sent_id,
        tree.text,
        tree.opens_paragraph,
        [*tree.words[:after], "\n", *tree.words[after:]],
        [*tree.spaces[:position], False, False, *tree.spaces[after:]],
        [*heads[:after], position, *heads[after:]],
        [*tree.deps[:after], "dep", *tree.deps[after:]],
    )


def read_documents_with_parses(vocab: Vocab, path: Path) -> Iterator[Doc]:
    """Whole documents, for scoring the parser from raw text."""
    for _, trees in groupby(read_trees(path), key=lambda tree: tree.document):
        yield join_trees(vocab, list(trees), paragraphs=True)
