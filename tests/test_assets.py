import hashlib
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from spacy_cte.corpus.assets import fetch_assets

FILES = {
    "demo/gold.txt": b"gold",
    "roles/ewt.train.txt": b"a/1.xml\na/2.xml.conllu\na/absent.xml\n",
    "roles/ewt/a/1.xml.gold_skel": b"one",
    "roles/ewt/a/2.xml.gold_skel": b"two",
}


@pytest.fixture
def upstream(tmp_path):
    for name, content in FILES.items():
        (tmp_path / "upstream" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "upstream" / name).write_bytes(content)
    return tmp_path / "upstream"


@pytest.fixture
def manifest(tmp_path, upstream, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=upstream)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        contents = {"roles/ewt/": b"onetwo"} | dict(list(FILES.items())[:2])
        rows = [
            f"{name}\thttp://127.0.0.1:{server.server_port}/{name}\t{hashlib.md5(data).hexdigest()}"
            for name, data in contents.items()
        ]
        path = tmp_path / "assets" / "manifest.tsv"
        path.parent.mkdir()
        path.write_text("\n".join(["path\turl\tmd5", *rows]))
        yield path
        server.shutdown()


def test_downloads_what_is_missing_or_damaged_and_nothing_else(manifest, upstream):
    assert fetch_assets(manifest) == 3
    assert {name: (manifest.parent / name).read_bytes() for name in FILES} == FILES
    (manifest.parent / "demo/gold.txt").write_bytes(b"rust")
    (upstream / "roles/ewt.train.txt").unlink()
    fetch_assets(manifest)
    assert (manifest.parent / "demo/gold.txt").read_bytes() == b"gold"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("demo/gold.txt", b"lead", "demo/gold.txt is corrupt"),
        ("demo/gold.txt", None, "demo/gold.txt cannot be downloaded"),
        ("roles/ewt/a/2.xml.gold_skel", None, "roles/ewt/ is corrupt"),
    ],
)
def test_a_bad_asset_stops_with_its_name(manifest, upstream, name, content, message):
    (upstream / name).write_bytes(content) if content else (upstream / name).unlink()
    with pytest.raises(ValueError, match=message):
        fetch_assets(manifest)


def test_a_missing_archive_or_member_stops_with_its_name(manifest, upstream):
    with pytest.raises(ValueError, match="demo.tar.xz"):
        fetch_assets(manifest, archives=upstream)
    (upstream / "demo/gold.txt").unlink()
    for corpus in ("demo", "roles"):
        with tarfile.open(upstream / f"{corpus}.tar.xz", "w:xz") as archive:
            archive.add(upstream / corpus, corpus)
    with pytest.raises(ValueError, match="demo/gold.txt is missing"):
        fetch_assets(manifest, archives=upstream)
