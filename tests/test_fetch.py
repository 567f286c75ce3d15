"""`kb fetch` against a loopback server. Waits pass on a simulated clock."""

import os
import random
import shutil
import signal
import socket
import sqlite3
import sys
import time
from contextlib import closing
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path

import pytest
import spacy
import typer
from typer.testing import CliRunner
from wikimedia_server import Reply, error, maxlag, serve, too_many_requests

from spacy_cte.cli.kb import fetch
from spacy_cte.knowledge import fetch_names
from spacy_cte.knowledge.build import build_kb
from spacy_cte.knowledge.dumps.wikidata import entity_from_json
from spacy_cte.knowledge.fetch import fetch_kb
from spacy_cte.knowledge.fetch_names import corpus_names
from spacy_cte.knowledge.graph import two_hop_graph
from spacy_cte.knowledge.linking import link_entities
from spacy_cte.knowledge.names import name_key
from spacy_cte.knowledge.store import Store

pytest.importorskip("wikipediaapi")

CONTACT = "ada@example.org"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No proxy or contact from the environment, and no host but this one."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "SPACY_CTE_CONTACT":
            monkeypatch.delenv(name)
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        assert host == "127.0.0.1"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)


@pytest.fixture(autouse=True)
def simulated_clock(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: sum(slept))


@pytest.fixture
def site():
    with serve() as site:
        site.add("P31", "instance of", claims=[("P31", "Q3")])
        site.add("P159", "headquarters")
        site.add("Q1", "Norvex Group", "firm", claims=[("P159", "Q2")], title="Norvex Group")
        site.add("Q2", "Port Ellery", "town", claims=[("P31", "Q3")], title="Port Ellery")
        site.add("Q3", "town", title="Town")
        yield site


@pytest.fixture
def path(tmp_path):
    return tmp_path / "corpus.kb"


@pytest.fixture
def run(site, path):
    def run(*names, **options):
        urls = {"wikipedia_url": f"{site.url}/wikipedia", "wikidata_url": f"{site.url}/wikidata"}
        fetch_kb(names or ["Norvex Group"], path, **{"contact": CONTACT, **urls, **options})
        return Store(path)

    return run


@pytest.fixture
def command(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news.txt").write_text("Norvex Group left Port\nEllery in May.", encoding="utf-8")
    app = typer.Typer()
    app.command()(fetch)
    urls = ["--wikipedia-url", f"{site.url}/wikipedia", "--wikidata-url", f"{site.url}/wikidata"]
    return lambda line, **options: CliRunner().invoke(
        app, [*line.split(), *urls], catch_exceptions=False, **options
    )


def ids(store, name):
    return {match.node.id for match in store.matches(name_key(name))}


def graph(store, id):
    rows = two_hop_graph(store, store.entity(id))
    return [(row.node.id, row.property and row.property.label, row.parent) for row in rows]


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.requests)]


def add_ships(site, count):
    names = [f"Ship {number}" for number in range(count)]
    for number, name in enumerate(names, 1000):
        site.add(f"Q{number}", name, title=name)
    return names


def test_command_builds_a_base_that_links_its_corpus(command, path):
    result = command("news.txt -o corpus.kb", env={"SPACY_CTE_CONTACT": CONTACT})
    assert result.stdout == "corpus.kb: 3 entities, 2 properties, 2 edges\n"
    links = link_entities(spacy.blank("en")("Norvex Group left Port Ellery."), Store(path))
    assert [link.entity.id for link in links] == ["Q1", "Q2"]
    assert graph(Store(path), "Q1") == [
        ("Q1", None, 0),
        ("Q2", "headquarters", 0),
        ("Q3", "instance of", 1),
    ]


def test_dry_run_lists_the_spans_and_sends_nothing(command, site):
    spans = command("- --dry-run", input="It left Port Ellery; the harbour froze.").stdout
    assert {"Port Ellery", "Ellery"} <= set(spans.splitlines())
    assert not {"It", "harbour", "Port Ellery;"} & set(spans.splitlines())
    assert "harbour\n" in command("- --dry-run --no-names-only", input="the harbour froze").stdout
    assert not site.requests


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("news.txt -o a.kb", "--contact"),
        (f"news.txt --contact {CONTACT}", "-o"),
        (f"news.txt -o news.txt --contact {CONTACT}", "also an input"),
        (f"news.txt -o . --contact {CONTACT}", "holds the input"),
        (f"news.txt -o a.kb --cache a.kb --contact {CONTACT}", "both the base and the cache"),
        (f"news.txt absent.txt -o a.kb --contact {CONTACT}", "cannot read absent.txt"),
        (f"- -o a.kb --contact {CONTACT}", "no name to look up"),
        (f"news.txt -o a.kb --rate 0 --contact {CONTACT}", "above 0"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(command, site, tmp_path, line, message):
    with pytest.raises(ValueError, match=message):
        command(line)
    assert not site.requests
    assert list(tmp_path.iterdir()) == [tmp_path / "news.txt"]


@pytest.mark.parametrize("contact", ["", "Ada", "a@b.org\r\nX-More: 1", "a@b.org)", "é@b.org"])
def test_contact_must_be_an_address(run, site, contact):
    with pytest.raises(ValueError, match="not an email address"):
        run(contact=contact)
    assert not site.requests


def test_missing_extra_gives_the_install_line(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "wikipediaapi", None)
    monkeypatch.delitem(sys.modules, "spacy_cte.knowledge.live.api", raising=False)
    with pytest.raises(ImportError, match=r'pip install ".\[fetch\]"'):
        run()


def test_names_have_up_to_five_words_however_the_file_is_saved(tmp_path, monkeypatch):
    text = "Royal Ellery Harbour Pilots\nRowing Club met.\n\nO’Dell won.\n"
    clean, saved = tmp_path / "clean.txt", tmp_path / "saved.txt"
    clean.write_text(text, encoding="utf-8")
    saved.write_text(text, encoding="utf-8-sig", newline="\r\n")
    names = corpus_names([str(clean)])
    assert {"Royal Ellery Harbour Pilots Rowing", "O'Dell"} <= names
    assert max(len(name.split()) for name in names) == 5
    assert corpus_names([str(saved)]) == names
    monkeypatch.setattr(fetch_names, "MAX_NAMES", len(names) - 1)
    with pytest.raises(ValueError, match="from a dump"):
        corpus_names([str(clean)])


@pytest.mark.parametrize("contact", [CONTACT, "https://example.org/ada"])
def test_requests_are_paced_and_name_only_the_user(run, site, contact):
    run(contact=contact, requests_per_minute=20)
    assert gaps(site) == pytest.approx([3] * 5)
    for request in site.requests:
        assert request.user_agent.endswith(f" ({contact})")
        assert request.parameters["maxlag"] == "5"


def test_titles_and_ids_go_fifty_at_a_time(run, site):
    assert len(run(*add_ships(site, 120))) == 120
    batches = [r.parameters.get("titles") or r.parameters["ids"] for r in site.requests]
    assert [batch.count("|") + 1 for batch in batches] == [50, 50, 20] * 3


def test_long_titles_go_in_smaller_batches(run, site):
    names = [f"{'Ж' * 120} {number}" for number in range(50)]
    run("Norvex Group", *names)
    assert set(names) <= set(site.asked("titles"))


def test_titles_are_normalised_and_redirected(run, site):
    site.title_redirects = {"NVX": "Norvex", "Norvex": "Norvex Group", "Boroughs": "Town"}
    site.add("Q4", "Café Orm", title="Café Orm")
    store = run("NVX", "port Ellery", "Boroughs", "Cafe\u0301  Orm")
    assert [ids(store, name) for name in ("NVX", "Port Ellery", "Café Orm")] == [
        {"Q1"},
        {"Q2"},
        {"Q4"},
    ]
    assert [match.name for match in store.matches("boroughs")] == ["boroughs"]


def test_titles_that_name_no_item_are_passed_over(run, site):
    site.add("Q7", "Ellery things", title="Category:Ellery")
    site.add("Q8", "Orm Island", title="Orm Island")
    site.articles["Fresh Article"] = {}
    site.title_redirects = {"Orm Pier": "Orm Island#Pier", "Loop": "Pool", "Pool": "Loop"}
    odd = ["Absent", "Category:Ellery", "Fresh Article", "Orm Pier", "Loop", "Fr:Orm", "A%41"]
    store = run("Town", *odd, "Orm Island|Town", "Orm Island#x", "X" * 256)
    assert len(store) == 1
    assert set(site.asked("titles")) == {"Town", "Town (disambiguation)", *odd}


def test_a_corpus_without_entities_writes_no_base(run, path):
    with pytest.raises(ValueError, match="No entity"):
        run("Fr:Orm")
    assert not path.exists()


@pytest.mark.parametrize("page_size", [50, 1])
@pytest.mark.parametrize("has_main_article", [False, True])
def test_disambiguation_pages_lead_to_namesakes(run, site, page_size, has_main_article):
    site.page_size = page_size
    site.add("Q10", "Orm", "river", title="Orm" if has_main_article else "Orm (river)")
    site.add_disambiguation("Q11", "Orm (disambiguation)" if has_main_article else "Orm")
    site.add("Q12", "Ormsby")
    site.add("Q13", "Orm", "band", language="mul")
    store = run("Orm", "Norvex Group", "Port Ellery")
    assert ids(store, "Orm") == {"Q10", "Q13"}
    assert not store.entity("Q12")
    assert set(site.asked("search")) == {"Orm"}


def test_every_page_of_titles_is_read(run, site):
    site.page_size = 3
    assert len(run(*add_ships(site, 10))) == 10


def test_endless_paging_stops(run, site):
    site.script = [Reply({"query": {"pages": []}, "continue": {"continue": "-||"}})] * 100
    with pytest.raises(OSError, match="did not finish"):
        run()


def test_an_adjective_of_nationality_fetches_its_place(run, site):
    site.add("Q20", "People's Republic of China")
    assert run("Chinese").entity("Q20")


def test_mul_labels_stand_in_and_add_aliases(run, site):
    site.add("Q20", "Ada Quill", aliases=["A. Quill"], title="Ada Quill", language="mul")
    site.entities["Q20"]["aliases"]["en"] = [{"language": "en", "value": "Lady Quill"}]
    store = run("Ada Quill")
    assert store.entity("Q20").label == "Ada Quill"
    assert ids(store, "A. Quill") == ids(store, "Lady Quill") == {"Q20"}


def test_redirected_ids_become_their_targets(run, site):
    site.id_redirects = {"Q90": "Q20", "Q91": "Q2"}
    site.add("Q20", "Orm Ferry", claims=[("P159", "Q91")])
    site.articles["Old Ferry"] = {"wikibase_item": "Q90"}
    store = run("Old Ferry")
    assert ids(store, "Old Ferry") == {"Q20"}
    assert [id for id, *_ in graph(store, "Q20")] == ["Q20", "Q2", "Q3"]
    assert not store.entity("Q90")


def test_statements_without_a_usable_target_make_no_edge(run, site):
    site.add("Q21", "Nur deutsch", language="de")
    site.add("Q22", "")
    targets = ["somevalue", "novalue", "Q404", "Q21", "Q22", "Q3"]
    claims = [("P159", "Q2", "deprecated"), *(("P31", target) for target in targets)]
    site.add("Q20", "Orm Ferry", claims=claims, title="Orm Ferry")
    assert graph(run("Orm Ferry"), "Q20") == [("Q20", None, 0), ("Q3", "instance of", 0)]


def test_malformed_and_missing_ids_cost_only_themselves(run, site):
    names = add_ships(site, 20)
    site.articles["Ship 3"] = {"wikibase_item": "bogus|Q1"}
    site.malformed_ids = {"Q1007"}
    del site.entities["Q1011"]
    assert len(run(*names)) == 17
    assert "bogus" not in site.asked("ids")


def test_errors_in_list_form_are_understood(run, site):
    site.script = [None, None, Reply({"errors": [{"code": "no-such-entity", "text": "Invalid"}]})]
    assert len(run(*add_ships(site, 4))) == 4


def test_a_lower_limit_on_ids_halves_the_batch(run, site):
    site.script = [None, None, error("toomanyvalues")]
    assert len(run(*add_ships(site, 4))) == 4


def test_entities_cut_from_a_reply_are_not_taken_for_missing(run, site):
    names = add_ships(site, 20)
    site.entities_per_reply = 0
    with pytest.raises(OSError, match="left Q1000 out"):
        run(*names)
    site.entities_per_reply = 3
    assert len(run(*names)) == 20


@pytest.mark.parametrize("position", [0, 2], ids=["wikipedia", "wikidata"])
@pytest.mark.parametrize(
    ("replies", "waits"),
    [
        ([maxlag(1), maxlag(12)], [5, 12]),
        ([Reply({"errors": [{"code": "maxlag", "text": "Lagged."}]})], [5]),
        ([too_many_requests(40)], [40]),
        ([too_many_requests(), too_many_requests("soon")], [5, 10]),
        ([Reply("Down", 503, {"Retry-After": 30}), Reply("Bad gateway", 502)], [30, 10]),
        ([error("internal_api_error_DBQueryError")], [5]),
        ([Reply(None)], [5]),
    ],
)
def test_passing_faults_are_waited_out(run, site, position, replies, waits):
    site.script = [None] * position + replies
    assert len(run()) == 3
    assert gaps(site)[position : position + len(waits)] == pytest.approx(waits)


def test_retry_after_may_be_a_date(run, site):
    site.script = [too_many_requests(formatdate(time.time() + 300, usegmt=True))]
    run()
    assert 280 < gaps(site)[0] <= 300


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([maxlag()] * 7, r"still busy after 7 tries \(maxlag\)"),
        ([too_many_requests(9)] * 7, r"still busy after 7 tries \(HTTP 429\)"),
        ([too_many_requests(7200)], "a pause of 7,200 seconds"),
        ([Reply(None)] * 7, "cannot be reached"),
        ([Reply("Blocked", 403)], "HTTP 403"),
        ([Reply("<html>Log in to this network</html>")], "JSON object"),
        ([Reply([])], "JSON object"),
        ([Reply({"warnings": {}})], "without 'query'"),
        ([Reply({"query": []})], "none of the titles"),
        ([Reply({"query": {"pages": [{"ns": 0}]}})], "an answer of unknown form"),
        ([error("readapidenied", "No\nreading.")], r"\(readapidenied\): No reading\."),
    ],
)
def test_lasting_faults_stop_the_fetch_and_are_not_cached(run, site, path, replies, message):
    path.write_text("the earlier base")
    site.script = list(replies)
    with pytest.raises(OSError, match=f"{message}.* resume"):
        run()
    assert len(site.requests) == len(replies)
    assert path.read_text() == "the earlier base"
    assert len(run()) == 3


@pytest.mark.parametrize("answered", [1, 3, 5, 7])
def test_a_fetch_resumes_wherever_it_stopped(run, site, tmp_path, answered):
    names = [*add_ships(site, 60), "Norvex Group"]
    run(*names, cache=tmp_path / "other.cache")
    whole = [request.target for request in site.requests]
    site.requests.clear()
    site.script = [None] * answered + [Reply("Blocked", 403)]
    with pytest.raises(OSError, match="403"):
        run(*names)
    site.requests.clear()
    assert len(run(*names)) == 63
    assert [request.target for request in site.requests] == whole[answered:]


def test_only_new_names_are_asked_again(run, site):
    first = run("Norvex Group", "Absent").to_bytes()
    site.requests.clear()
    assert run("Norvex Group", "Absent").to_bytes() == first
    assert not site.requests
    run("Norvex Group", "Absent", "Also Absent")
    assert site.asked("titles") == ["Also Absent"]


def test_a_file_that_is_no_cache_of_this_version_is_left_alone(run, tmp_path):
    notes, newer = tmp_path / "notes.txt", tmp_path / "newer.cache"
    notes.write_text("Not a database.")
    run(cache=newer)
    with closing(sqlite3.connect(newer)) as database:
        database.execute("PRAGMA user_version = 99")
    for file in (notes, newer):
        before = file.read_bytes()
        with pytest.raises(OSError, match="cannot serve as the cache"):
            run(cache=file)
        assert file.read_bytes() == before


@pytest.fixture
def stored_cache(site, tmp_path):
    """Its answers are filed under the URL of their service, and ours has a new port."""
    cache = shutil.copyfile(Path(__file__).parent / "stored/fetch-v1.cache", tmp_path / "v1.cache")
    with closing(sqlite3.connect(cache)) as database, database:
        moved = "UPDATE answers SET service = replace(service, 'http://127.0.0.1', ?)"
        database.execute(moved, [site.url])
    return cache


def test_a_stored_cache_answers_without_a_request(run, site, stored_cache):
    store = run("Norvex Group", "Orm", "Absent", cache=stored_cache)
    assert graph(store, "Q1") == [("Q1", None, 0), ("Q2", "headquarters", 0)]
    assert (ids(store, "Orm"), site.requests) == ({"Q10"}, [])


def test_a_cut_or_damaged_cache_is_named(run, stored_cache):
    whole = stored_cache.read_bytes()
    for content in (whole[:50], whole[:5000], whole[:9000], whole.replace(b'["Q1"', b'{"Q1"')):
        stored_cache.write_bytes(content)
        with pytest.raises(OSError, match="v1.cache cannot serve as the cache"):
            run(cache=stored_cache)


@pytest.mark.skipif(sys.platform != "linux", reason="forks, signals and limits")
@pytest.mark.parametrize(
    ("max_file", "message"),
    [(5000, "cannot serve as the cache"), (14_000, "needs room"), (None, "Interrupted.")],
)
def test_a_full_disk_or_ctrl_c_leaves_the_base(site, path, monkeypatch, max_file, message):
    from forked import run_forked

    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    (text := path.with_name("news.txt")).write_text("Norvex Group grew.")
    path.write_text("earlier")
    urls = ["--wikipedia-url", f"{site.url}/wikipedia", "--wikidata-url", f"{site.url}/wikidata"]
    arguments = ["kb", "fetch", text, "-o", path, "--contact", CONTACT, *urls]
    status, errors = run_forked(*arguments, max_file=max_file)
    assert (status, errors.count("\n")) == (1 if max_file else 130, 1)
    assert message in errors and path.read_text() == "earlier"


def test_proxies_come_from_the_environment(run, site, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", site.url)
    run()
    assert all(request.target.startswith(site.url) for request in site.requests)

    monkeypatch.setenv("HTTPS_PROXY", site.url)
    with pytest.raises(OSError, match="cannot be reached: 403"):
        run(wikipedia_url=site.url.replace("http:", "https:"))
    assert site.requests[-1].target == f"CONNECT {site.url.removeprefix('http://')}"

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    run("Town")
    assert site.requests[-1].target.startswith("/wikipedia")


@pytest.mark.parametrize("seed", range(4))
def test_graphs_equal_those_of_the_whole_world(run, site, tmp_path, seed):
    rng = random.Random(seed)
    for number in range(100, 106):
        site.add(f"P{number}", f"property {number}")
    for number in range(1000, 1400):
        # Ids from 1400 on are missing.
        targets = rng.sample(range(1000, 1450), rng.randint(15, 30))
        claims = [(f"P{rng.randrange(100, 106)}", f"Q{target}") for target in targets]
        site.add(f"Q{number}", f"Ship {number}", claims=claims, title=f"Ship {number}")
    roots = rng.sample(range(1000, 1400), 3)
    build_kb(map(entity_from_json, site.entities.values()), tmp_path / "world.kb")
    world, store = Store(tmp_path / "world.kb"), run(*(f"Ship {number}" for number in roots))
    for number in roots:
        assert len(graph(store, f"Q{number}")) == 21
        assert graph(store, f"Q{number}") == graph(world, f"Q{number}")
    assert len(store) <= 3 * 21
    assert len(site.asked("ids")) == len(set(site.asked("ids")))
