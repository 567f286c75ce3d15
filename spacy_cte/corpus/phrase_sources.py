"""The texts that are mined, and the names that guide the mining."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..knowledge.names import name_key, without_qualifier
from ..knowledge.store import Store
from .raw import read_documents


def list_text_files(
    inputs: Iterable[Path], suffixes: Sequence[str] = (".txt", ".md")
) -> list[Path]:
    """Each file once; of a folder, the text files at any depth that are not hidden."""
    files = []
    for path in inputs:
        found = [path]
        if path.is_dir():
            found = [file for file in _visible_files(path) if file.suffix.lower() in suffixes]
        if not found:
            raise ValueError(f"{path} holds no {' or '.join(suffixes)} file.")
        files += found
    return list({file.resolve(): file for file in files}.values())


def read_wikipedia(folder: Path) -> tuple[list[str], list[str]]:
    """Titles and bodies of the articles in a folder of WikiExtractor files."""
    documents = (text for file in _visible_files(folder) for text in read_documents(file))
    articles = [document.partition("\n") for document in documents]
    if not articles:
        raise ValueError(f"{folder} holds no articles.")
    return [without_qualifier(title) for title, _, _ in articles], [body for *_, body in articles]


def kb_name_test(path: Path) -> Callable[[str], bool]:
    """Candidates are looked up one by one, so the size of the base does not matter."""
    store = Store(path)
    return lambda text: bool(store.matches(name_key(text)))


def _visible_files(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    ]
