"""The cost of each export and of the viewer, on saved records repeated as new documents.

python benchmarks/exports.py tuples.jsonl [N_TUPLES]
"""

import os
import shutil
import sys
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_cte.export import read_records, write

FORMATS = "jsonl csv parquet docbin brat carb graphml turtle neo4j html".split()


def measure_export(source: Path, output: Path, format: str) -> None:
    if not (child := os.fork()):
        write(read_records(source), output, format)
        os._exit(0)
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"{format} failed")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{format}: {seconds:.1f} s of CPU, peak {usage.ru_maxrss / 1024:.0f} MB")


def measure_viewer(path: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        steps = {
            "open": lambda: page.goto(path.as_uri()),
            "table": lambda: page.click("#tab-table"),
            "sort": lambda: page.click("th >> text=Subject"),
            "graph": lambda: page.click("#tab-graph"),
            "search": lambda: page.fill("#search", "the year"),
            "choose": lambda: page.locator("#view .fact").first.click(),
        }
        print(f"page: {path.stat().st_size / 1e6:.1f} MB")
        before = 0.0
        for name, step in steps.items():
            step()
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            metrics = tools.send("Performance.getMetrics")["metrics"]
            total = next(item["value"] for item in metrics if item["name"] == "TaskDuration")
            print(f"{name}: {1000 * (total - before):.0f} ms of the main thread")
            before = total


def main(saved: str, n_tuples: str = "20000") -> None:
    repeated = (
        record
        | {"doc_id": f"{turn}/{record['doc_id']}", "sentence": f"{record['sentence']} {turn}"}
        for turn in count()
        for record in read_records(saved)
    )
    with TemporaryDirectory() as folder:
        source = Path(folder, "source.jsonl")
        write(islice(repeated, int(n_tuples)), source)
        for format in FORMATS:
            measure_export(source, Path(folder, f"out.{format}"), format)
        measure_viewer(Path(folder, "out.html"))


if __name__ == "__main__":
    main(*sys.argv[1:])
