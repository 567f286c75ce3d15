"""The examples of the docs run, and the commands, names and links that they give exist."""

import gzip
import json
import re
import shlex
import shutil
import socket
import tempfile
from contextlib import chdir
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import create_autospec

import pytest
import spacy
import srsly
import typer
from conftest import LABELS
from typer.testing import CliRunner

from spacy_cte.cli import app
from spacy_cte.knowledge import fetch

ROOT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
PROJECT = srsly.read_yaml(ROOT / "project.yml")
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r'(?:echo "(.*)" \| \S*)?spacy[-_]cte ([^&#\n]+)')
# These need the network, a cluster or minutes of training, so they are only parsed.
NOT_RUN = re.compile(r"--ray|^kb fetch(?!.*--dry-run)|^(workflow|relations train|attention)\b")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

TEXT = """Norvex sold a heat pump in Leeds in 2021. The heat pump failed on Monday.
Ada Byrne repaired the heat pump. If it leaks, tenants may return any heat pump to the shop.
"""
TEXT_FILES = "notes news news/a reports/a articles/a manuals/a letters/a"
FILES = {f"{name}.txt": TEXT for name in TEXT_FILES.split()} | {
    "gold.txt": LABELS,
    "news.csv": "url,day,desk,body\nexample.org/1,2021-05-05,home,The dam opened yesterday.\n",
    "regulations/a.xml": f"<rule><paragraph><content>{TEXT}</content></paragraph></rule>",
}
HUMAN = {"datavalue": {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": "Q5"}}}
ENTITY = {
    "type": "item",
    "id": "Q76",
    "labels": {"en": {"language": "en", "value": "Barack Obama"}},
    "claims": {"P31": [{"rank": "normal", "mainsnak": HUMAN}]},
    "sitelinks": {f"wiki{number}": {} for number in range(100)},
}


def blocks(language, pages=PAGES):
    found = [(page, *block) for page in pages for block in BLOCK.findall(PAGES[page])]
    return [(page.name, code) for page, kind, code in found if kind == language]


def snippets(page):
    """The page's inline code, and the lines of its shell blocks."""
    inline = re.findall(r"`([^`]+)`", BLOCK.sub("", PAGES[page]))
    lines = [line for _, code in blocks("sh", [page]) for line in code.splitlines()]
    return [" ".join(code.split()) for code in inline + lines]


def runnable(code):
    return [(stdin, line) for stdin, line in COMMAND.findall(code) if not NOT_RUN.search(line)]


def run(line, stdin=""):
    """The command must succeed, and write to its `-o` or else to standard output."""
    words = [
        str(path)
        for word in shlex.split(line)
        for path in (sorted(Path().glob(word)) if "*" in word else [word])
    ]
    output = Path(words[words.index("-o") + 1]) if "-o" in words else None
    if output:
        output.unlink(missing_ok=True)
    result = CliRunner().invoke(app, words, input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert output.stat().st_size if output else result.stdout


def parse(line):
    """Raises for a command or option that does not exist. Nothing is run, and no file read."""
    command, words = typer.main.get_command(app), shlex.split(line)
    context = typer.Context(command)
    while words and hasattr(command, "get_command"):
        command = command.get_command(context, words.pop(0))
        assert command, f"no such command: {line}"
    command.make_parser(typer.Context(command)).parse_args(words)


def options_of(command):
    names = {name for option in command.params for name in option.opts + option.secondary_opts}
    for name in getattr(command, "commands", ()):
        names |= options_of(command.get_command(typer.Context(command), name))
    return names


@pytest.fixture(scope="module")
def user_files(tmp_path_factory):
    """What the examples take for granted: documents, labels, and the output of earlier steps."""
    folder = tmp_path_factory.mktemp("files")
    [(_, relations)] = blocks("json", [ROOT / "docs/relations.md"])
    for name, text in (FILES | {"labels.jsonl": relations}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "latest-all.json.gz").write_bytes(gzip.compress(json.dumps(ENTITY).encode()))
    with chdir(folder):
        run("extract notes.txt -o tuples.jsonl")
        run("phrases notes.txt -o phrases.tsv")
        run("kb build latest-all.json.gz -o wikidata.kb")
        shutil.copy("tuples.jsonl", "tuesday.jsonl")
    return folder


@pytest.fixture
def offline_folder(user_files, tmp_path, monkeypatch):
    def refuse(*arguments, **keywords):
        pytest.fail("An example reached for the network.")

    monkeypatch.chdir(shutil.copytree(user_files, tmp_path / "files"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(fetch, "fetch_kb", create_autospec(fetch.fetch_kb))  # checks its arguments


@pytest.mark.parametrize("code", [pytest.param(code, id=name) for name, code in blocks("python")])
def test_python_example_prints_what_it_says(code, offline_folder, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"# > (.*)", code)


@pytest.mark.parametrize(
    "code", [pytest.param(code, id=name) for name, code in blocks("sh") if runnable(code)]
)
def test_shell_example_runs(code, offline_folder):
    for stdin, line in runnable(code):
        run(line, stdin)


@each_page
def test_commands_and_options_exist(page):
    known = options_of(typer.main.get_command(app))
    for code in snippets(page):
        for _, line in COMMAND.findall(code):
            parse(line)
        if code.startswith("-"):
            assert set(re.findall(r"--[a-z][\w-]*", code)) <= known
        if step := re.search(r"spacy project run (\S+)", code):
            assert step[1] in [*PROJECT["workflows"], *(c["name"] for c in PROJECT["commands"])]
            assert set(re.findall(r"--vars\.(\w+)", code)) <= set(PROJECT["vars"])


def test_the_workflows_commands_and_options_exist():
    scripts = "\n".join(line for command in PROJECT["commands"] for line in command["script"])
    assert (lines := COMMAND.findall(scripts))
    for _, line in lines:
        parse(line)


@pytest.mark.parametrize("line", ["extrakt a", "kb bild a", "extract --formt csv", "kb build -o"])
def test_a_wrong_command_line_is_noticed(line):
    with pytest.raises(Exception, match="(?i)no such|requires an argument"):
        parse(line)


@each_page
def test_python_names_and_files_exist(page):
    text = "\n".join(snippets(page))
    for name in re.findall(r"\bspacy_cte(?:\.\w+)+", text):
        (spacy.registry.architectures.get if name.endswith(".v1") else resolve_name)(name)
    paths = re.findall(r"(?<![\w/])(?:assets/labels|benchmarks|configs|tests)/[\w/.*-]+", text)
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", PAGES[page]), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\| \[.*?\]\((docs/[\w-]+\.md)\)", PAGES[ROOT / "README.md"]))
    assert {ROOT / "README.md", *(ROOT / name for name in listed)} == set(PAGES)
