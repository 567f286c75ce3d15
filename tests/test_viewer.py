"""The viewer in Chromium, which must be on the PATH or named by $CHROMIUM."""

import os
import shutil
from itertools import combinations

import pytest
from playwright.sync_api import sync_playwright
from saved_records import clause, make_records, record_of

from spacy_cte.export import view, write

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Opens records, and fails the test on a script's error or a request for anything else."""
    page = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
    path, faults = tmp_path / "facts.html", []
    page.set_default_timeout(20_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def open_page(records, in_notebook=False):
        if in_notebook:
            path.write_text(f"<meta charset=utf-8>{view(records)._repr_html_()}", encoding="utf-8")
        else:
            write(records, path)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_sentences_highlight_the_fact_that_is_pointed_at(show):
    page = show(make_records())
    sale = page.locator("article").nth(2)
    assert texts(sale, "blockquote mark") == [
        "Norvex Marine",
        "sold",
        "ferries",
        "to Kestrel Lines",
        "in Oban",
        "in March 2012",
    ]
    sale.locator(".fact").nth(1).hover()
    assert texts(sale, "blockquote [data-label=object]") == ["tugs"]
    assert texts(page.locator("article").nth(4), ".badge") == ["reported"]


def test_search_and_filters(show):
    records = make_records()
    records[0]["confidence"] = 0.3
    page = show(records)
    page.click("#tab-table")
    everything = texts(page, "td:nth-child(2)")
    for control, value, relations in [
        ("#search", "OBAN norvex", ["sold", "sold"]),
        ("#search", "zebra", []),
        ("#kind", "conditional", ["joins"]),
        ("#kind", "causal", ["Close"]),
        ("#kind", "(none)", ["founded", "bought", "may sue", "left", "is"]),
        ("#year", "2012", ["led", "sold", "sold", "did not own"]),
        ("#year", "2017", ["led"]),
        ("#polarity", "negated", ["did not own"]),
        ("#status", "reported", ["bought"]),
        ("#confidence", "0.5", everything[1:]),
    ]:
        is_menu = control in ("#kind", "#polarity", "#status")
        (page.select_option if is_menu else page.fill)(control, value)
        assert texts(page, "td:nth-child(2)") == relations, (control, value)
        assert page.text_content("#count") == f"{len(relations)} of 12 facts"
        page.click("#clear")
    page.click("th >> text=Relation")
    assert texts(page, "td:nth-child(2)") == sorted(everything, key=str.lower)


@pytest.mark.parametrize("tab", ["sentences", "table", "graph"])
def test_choosing_a_fact_shows_its_evidence(show, tab):
    again = make_records(clause("Ada Byrne", "founded", "Norvex Marine"), "b.pdf", "2021-05-04")
    page = show([*make_records(), again[0] | {"page": 3}])
    page.click(f"#tab-{tab}")
    page.locator("#view .fact", has_text="founded").first.click()
    assert texts(page, "aside blockquote [data-label=relation]") == ["founded", "founded"]
    assert texts(page, "aside figcaption") == [
        "a.txt · characters 0–32 · confidence 1.00",
        "b.pdf · 2021-05-04 · page 3 · characters 0–33 · confidence 1.00",
    ]
    page.locator("#view .fact", has_text="retired").last.press("Enter")
    assert texts(page, "aside blockquote") == ["Ivo Marsh, a pilot, retired in 2019."]


def test_the_graph_is_legible_and_marks_qualified_claims(show):
    page = show(make_records())
    page.click("#tab-graph")
    assert texts(page, ".named text").count("Norvex Marine") == 1
    assert sorted(texts(page, ".fact.qualified text + text")) == [
        "causal, command",
        "conditional",
        "negated, 2012",
        "possibility",
        "question",
        "reported",
    ]
    boxes = page.eval_on_selector_all("svg rect", "all => all.map(r => r.getBoundingClientRect())")
    for a, b in combinations(boxes, 2):
        beside = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    page.locator(".node", has_text="Kestrel Lines").click()
    assert page.text_content("#count") == "4 of 12 facts"
    page.click("#focus")
    assert page.text_content("#count") == "12 of 12 facts"
    before = page.get_attribute("svg", "viewBox")
    page.dispatch_event("svg", "wheel", {"deltaY": -200})
    assert page.get_attribute("svg", "viewBox") != before


def test_markup_in_a_document_stays_text(show):
    fields = "😀 </script><b>x</b>", "<!-- $data", "<i>__proto__</i> &amp;"
    page = show([record_of(*fields, doc_id="<u>id</u>")])
    assert texts(page, "#view blockquote mark") == list(fields)
    for tab in ("table", "graph"):
        page.click(f"#tab-{tab}")
        page.click("#view .fact")
        assert page.locator("b, i, u").count() == 0
    assert texts(page, "aside blockquote mark") == list(fields)


def test_a_notebook_shows_the_same_page(show):
    frame = show(make_records(), in_notebook=True).frame_locator("iframe")
    frame.locator("#search").fill("tugs")
    assert frame.locator("#count").text_content() == "2 of 12 facts"


def test_no_tuples(show):
    page = show([])
    page.click("#tab-graph")
    assert page.text_content("#view") == "No tuples found."


def test_twenty_thousand_tuples_stay_responsive(show):
    page = show(
        record_of(f"Firm {n % 700}", f"bought{n}", f"Yard {n % 1900}", f"{n // 50}.txt", 40 * n)
        for n in range(20_000)
    )
    assert page.text_content("#count") == "20,000 of 20,000 facts"
    # The main thread's own CPU time, which other work on the machine does not lengthen.
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def seconds():
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    for tab in ("table", "graph", "sentences"):
        start = seconds()
        page.click(f"#tab-{tab}")
        first = texts(page, "#view .fact")
        page.click("#next")
        assert texts(page, "#view .fact") != first
        assert page.locator("#view *").count() < 2_000
        page.fill("#search", "bought19999")
        assert page.locator("#view .fact").count() == 1
        page.click("#clear")
        assert 0 < seconds() - start < 3
