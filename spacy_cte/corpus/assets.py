"""Fetch and verify the training data.

`spacy project assets` exits 0 after a failed download or a wrong checksum, so the workflow
has this step instead.
"""

import csv
import hashlib
import tarfile
from dataclasses import dataclass
from pathlib import Path

import requests
from tqdm import tqdm

_TIMEOUT = 60  # seconds


@dataclass(frozen=True)
class Asset:
    path: str  # ends in a slash for PropBank's folder, whose checksum is of its files joined
    url: str
    md5: str

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    def is_intact(self, root: Path) -> bool:
        place = root / self.path
        files = sorted(place.rglob("*"), key=Path.as_posix) if self.is_folder else [place]
        digest = hashlib.md5(usedforsecurity=False)
        for file in filter(Path.is_file, files):
            digest.update(file.read_bytes())
        return digest.hexdigest() == self.md5


def fetch_assets(manifest: Path, archives: Path | None = None) -> int:
    """Put every asset of a manifest intact into its folder, and return their number.

    With `archives`, a folder of `<corpus>.tar.xz` files, the network is not used.
    """
    root = manifest.parent
    with manifest.open(encoding="utf-8", newline="") as file:
        assets = [Asset(**row) for row in csv.DictReader(file, delimiter="\t")]
    wanted = [asset for asset in assets if not asset.is_intact(root)]
    if archives:
        for corpus in sorted({asset.path.split("/")[0] for asset in wanted}):
            _unpack(archives / f"{corpus}.tar.xz", root, wanted)
    else:
        with requests.Session() as session:
            # Folders come last, since other assets list their files.
            for asset in tqdm(sorted(wanted, key=lambda a: a.is_folder), disable=None):
                _download(session, asset, root)
    for asset in wanted:
        if not asset.is_intact(root):
            state = "corrupt (wrong checksum)" if (root / asset.path).exists() else "missing"
            raise ValueError(f"Asset {asset.path} is {state}.")
    return len(assets)


def _unpack(archive: Path, root: Path, wanted: list[Asset]) -> None:
    files = {asset.path for asset in wanted}
    folders = tuple(asset.path for asset in wanted if asset.is_folder)
    try:
        with tarfile.open(archive) as tar:
            members = (m for m in tar if m.name in files or m.name.startswith(folders))
            tar.extractall(root, members, filter="data")
    except (OSError, EOFError, tarfile.TarError) as error:
        raise ValueError(f"Asset archive {archive} cannot be read: {error}") from None


def _download(session: requests.Session, asset: Asset, root: Path) -> None:
    place = root / asset.path
    for name in _propbank_files(place.parent) if asset.is_folder else [""]:
        try:
            response = session.get(asset.url + name, timeout=_TIMEOUT)
            # The lists name some documents that have no file; the checksum finds real gaps.
            if asset.is_folder and response.status_code == 404:
                continue
            response.raise_for_status()
        except requests.RequestException as error:
            raise ValueError(f"Asset {asset.path}{name} cannot be downloaded: {error}") from None
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(response.content)


def _propbank_files(folder: Path) -> list[str]:
    names = (name for path in folder.glob("ewt.*.txt") for name in path.read_text().split())
    return sorted(f"{name.removesuffix('.conllu')}.gold_skel" for name in names)
