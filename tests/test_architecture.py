"""Imports run one way, also those inside functions."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import spacy_cte

# From bottom to top. A module or package imports only itself and those of lower lines.
LAYERS = """
claims dates lexicon versions files interrupts batching
drafts extensions boundaries lines
tuples
annotation
knowledge
models
phrases relations scoring
pipeline
corpus
documents
export evaluation
training
cli
__init__ __main__
"""
LEVELS = {name: level for level, line in enumerate(LAYERS.split("\n")) for name in line.split()}
ROOT = Path(spacy_cte.__file__).parent
FILES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path
    for path in ROOT.rglob("*.py")
}


def imported_by(module):
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import):
            choices = [[alias.name] for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            choices = [[f"{base}.{alias.name}", base] for alias in node.names]
        else:
            continue
        for names in choices:
            files = (file for name in names for file in (name, f"{name}.__init__"))
            yield from [file for file in files if file in FILES][:1]


IMPORTS = {module: set(imported_by(module)) for module in FILES}


def part(module):
    return module.split(".")[1]


def test_every_part_of_the_package_has_a_layer():
    assert set(map(part, FILES)) == set(LEVELS)


def test_imports_go_down():
    upward = [
        f"{module} imports {target}"
        for module, targets in IMPORTS.items()
        for target in targets
        if part(target) != part(module) and LEVELS[part(target)] >= LEVELS[part(module)]
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(FILES)  # or a CycleError
