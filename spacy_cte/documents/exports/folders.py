"""Replacing a folder of exported files, and never one that holds anything else."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode

from ...files import draft_folder

# It holds the digest of the files as they were written. That is version 1; any other is refused.
_SEAL = ".spacy-cte"


def check_folder(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise ValueError(f"This format is a folder, but {path} is a file. Give -o another name.")
    if path.samefile(Path.cwd()):
        raise ValueError("The working folder cannot be replaced. Give -o the name of a new folder.")
    seal = path / _SEAL
    if any(path.iterdir()) and not (seal.is_file() and seal.read_text() == _digest(path)):
        raise ValueError(
            f"{path} holds files that spacy-cte did not write, or that have changed since. "
            "Give -o a new or empty folder."
        )


@contextmanager
def replace_folder_when_done(path: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `path` if the block succeeds."""
    path = path.resolve()
    with draft_folder(path) as workspace:
        draft, earlier = workspace / "draft", workspace / "earlier"
        draft.mkdir()
        yield draft
        (draft / _SEAL).write_text(_digest(draft))
        check_folder(path)  # it may have changed while the draft was written
        try:
            if path.exists():
                copymode(path, draft)
                path.rename(earlier)
            draft.rename(path)
        finally:
            if earlier.exists() and not path.exists():
                earlier.rename(path)


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.name != _SEAL:
            digest.update(path.name.encode(errors="backslashreplace"))
            if path.is_file():
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
