"""A checksum beside a file of weights. Without it, a flipped bit would give wrong output."""

from pathlib import Path

from ..files import DamagedFileError, file_digest

_SUFFIX = ".sha256"


def damaged(name: object) -> DamagedFileError:
    return DamagedFileError(f"{name} is damaged or cut short. Install or copy it again.")


def write_checksum(path: Path) -> None:
    path.with_suffix(_SUFFIX).write_bytes(f"{file_digest(path)}\n".encode())


def verify_checksum(path: Path) -> None:
    """A file without one passes."""
    beside = path.with_suffix(_SUFFIX)
    if beside.exists() and beside.read_text("ascii", "replace").strip() != file_digest(path):
        raise damaged(path)
