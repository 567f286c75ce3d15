"""A checksum beside a file of weights. Without it, a flipped bit would give wrong output."""

import hashlib
from pathlib import Path

from ..files import DamagedFileError

_SUFFIX = ".sha256"


def damaged(name: object) -> DamagedFileError:
    return DamagedFileError(f"{name} is damaged or cut short. Install or copy it again.")


def write_checksum(path: Path) -> None:
    path.with_suffix(_SUFFIX).write_bytes(_checksum(path) + b"\n")


def verify_checksum(path: Path) -> None:
    """A file without one passes."""
    beside = path.with_suffix(_SUFFIX)
    if beside.exists() and beside.read_bytes().strip() != _checksum(path):
        raise damaged(path)


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
