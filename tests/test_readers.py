import bz2
import csv
import gzip
import html
import io
import json
import lzma
import sys
import tracemalloc
import zipfile
from datetime import date
from itertools import accumulate, pairwise

import docx
import pyarrow
import pyarrow.parquet
import pytest
from docx.oxml import OxmlElement
from fpdf import FPDF
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_cte.boundaries import sentence_starts
from spacy_cte.documents import cutting
from spacy_cte.documents.cutting import cut_passages
from spacy_cte.documents.fields import labelled_fields
from spacy_cte.documents.formats import docx as docx_format
from spacy_cte.documents.formats import markdown, source
from spacy_cte.documents.formats.html import html_blocks
from spacy_cte.documents.passages import Block, Document, Failure, Passage, ReadOptions
from spacy_cte.documents.readers import find_sources, read_passages
from spacy_cte.documents.records import extract_records
from spacy_cte.pipeline.lead_ins import find_lead_ins

FIELDS = {"id_field": "id", "date_field": "date", "keep_fields": ("desk",)}
TABLE = 'id,date,desk,text\n7,2021-05-04,Local,"Zoë left, and Bo came."\n8,,Trade,Al sang.\n'
ROWS = [
    ("7", "2021-05-04", {"desk": "Local"}, "Zoë left, and Bo came."),
    ("8", None, {"desk": "Trade"}, "Al sang."),
]
RULES = [
    "Harbour rules",
    "Zoë opened the new café in 2019.",
    "The tenant shall not:",
    "The tenant shall not: > - keep a dog;",
    "The tenant shall not: > - paint:",
    "The tenant shall not: > - paint: > - the door;",
    "The tenant shall not: > - sublet the flat.",
    "Fees",
    "Run this.",
    "Rent is due in May.",
]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_passages([str(tmp_path / name)], ReadOptions(**options)))

    return read


def text_of(passages):
    return "".join(passage.text for passage in passages)


def sentences(passages):
    """Each sentence after its lead-ins, as the pipeline reads it."""
    found = []
    for passage in passages:
        text = passage.text
        starts = [len(text) - len(text.lstrip()), *sentence_starts(text)]
        parts = [" ".join(text[a:b].split()) for a, b in pairwise([*starts, len(text)])]
        for part, lead_ins in zip(parts, find_lead_ins(text, starts), strict=True):
            found.append(" > ".join([*(parts[number] for number in lead_ins), part]))
    return list(filter(None, found))


def rows(items):
    passages = [item for item in items if isinstance(item, Passage)]
    return [(p.document.id, p.document.date, p.document.fields, p.text) for p in passages]


def faults(items):
    return [item.message for item in items if isinstance(item, Failure)]


def test_folders_are_walked_in_order(tmp_path, caplog):
    names = ["a/b.md.gz", "a/wiki_00", "b.TXT", "logo.png", ".git/c.txt", "~$lock.docx"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "circle").symlink_to(tmp_path)
    paths = [str(tmp_path / name) for name in names]
    assert find_sources([tmp_path, "-", paths[3]]) == [*paths[:3], "-", paths[3]]
    assert "1 .png" in caplog.text
    assert find_sources([tmp_path], ReadOptions(input_format="text")) == paths[:4]


def test_a_bad_source_is_named_and_the_rest_go_on(tmp_path):
    (tmp_path / "none").mkdir()
    (tmp_path / "cut.txt.gz").write_bytes(gzip.compress(b"Al sang. " * 99)[:-12])
    for name in ("a.pdf", "a.docx", "a.parquet", "a.xml", "good\udce9.txt"):
        (tmp_path / name).write_text("Al sang.")
    inputs = [tmp_path / "typo.txt", tmp_path / "none", tmp_path]
    *failures, good = read_passages(find_sources(inputs))
    causes = ["No such file", "no file of", "no DOCX", "Parquet", "no PDF", "XML", "damaged"]
    for failure, cause in zip(failures, causes, strict=True):
        assert cause in failure.message and failure.source in failure.message
    assert good.text == "Al sang." and good.document.id.encode().endswith(b"good\\udce9.txt")


@pytest.mark.parametrize("options", [{"encoding": "rot13"}, {"date": "1/2/2024"}])
def test_a_bad_option_is_refused_at_once(options):
    with pytest.raises(ValueError, match="rot13|ambiguous"):
        ReadOptions(**options)


def test_a_missing_extra_gives_the_install_line(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "mammoth", None)
    monkeypatch.delitem(sys.modules, docx_format.__name__)
    assert 'pip install ".[docx]"' in faults(read("a.docx", b""))[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_is_as_written(read, encoding):
    text = "  Zoë left.\r\n\r\nBo  came\rhome.\n"
    options = {"encoding": encoding} if encoding == "cp1252" else {}
    (passage,) = read("a.log", text.encode(encoding), date="5 May 2021", **options)
    assert (passage.text, passage.document.date) == (text, "2021-05-05")


def test_an_unknown_encoding_is_not_guessed(read):
    (message,) = faults(read("a.txt", "Al sang.\nZoë left.".encode("cp1252")))
    assert "line 2 is not UTF-8" in message and "--encoding" in message
    assert "NUL" in faults(read("a.csv", TABLE.encode("utf-16-le")))[0]


def test_standard_input_may_be_a_gzipped_table(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TABLE.encode()))))
    assert [p.document.id for p in read_passages("-", ReadOptions(input_format="csv"))] == [
        "-:1",
        "-:2",
    ]
    assert not sys.stdin.closed


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.xml"])
def test_an_empty_document_gives_one_empty_passage(read, name):
    assert [(passage.text, passage.is_last) for passage in read(name, "")] == [("", True)]


PARAGRAPHS = [
    "Al sang. Dr. Bo left early.",
    "The mill closed\nafter the flood.",
    "A guest shall not:\n(a) Smoke; or\n(b) Bring:\n  (1) A dog.\n  (2) A cat.",
    "Notes",
]


@given(st.lists(st.sampled_from(PARAGRAPHS), min_size=1, max_size=25), st.integers(1, 200))
def test_cuts_tile_the_text_and_change_no_sentence(paragraphs, size):
    text = "\n\n".join(paragraphs)
    blocks = [Block(text[start : start + size]) for start in range(0, len(text), size)]
    document = Document("a", "a")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cutting, "MAX_PART", 50)
        passages = list(cut_passages(document, blocks))
        assert passages == list(cut_passages(document, [Block(text)]))
    assert text_of(passages) == text and max(len(p.text) for p in passages) < 80
    assert [p.offset for p in passages] == [0, *accumulate(len(p.text) for p in passages)][:-1]
    assert [p.is_last for p in passages] == [False] * (len(passages) - 1) + [True]
    assert sentences(passages) == sentences([Passage(document, 0, text)])


def test_a_document_that_breaks_midway_is_closed_at_a_sentence(read, monkeypatch):
    monkeypatch.setattr(cutting, "MAX_UNCUT", 30_000)
    *passages, failure = read("a.txt", "Al sang. " * 2000 + "And" + " on" * 20_000)
    assert text_of(passages) == "Al sang. " * 2000 and passages[-1].is_last
    assert "longer than 30,000" in failure.message and "first 18,000" in failure.message


@pytest.mark.parametrize(
    ("name", "start", "unit", "end"),
    [
        ("a.txt", "", "{}\n\n", ""),
        ("a.md", "", "{}\n\n", ""),
        ("a.html", "", "<p>{}</p>", ""),
        ("a.xml", "<a>", "<p>{}</p>" + "<b/>" * 9, "</a>"),
        ("a.csv", "text\n", "{}\n", ""),
        ("a.jsonl", "", '{{"text": "{}"}}\n', ""),
        ("wiki", "", '<doc id="1">\n{}\n</doc>\n', ""),
    ],
)
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, name, start, unit, end):
    monkeypatch.setattr(source, "CHUNK", 4096)
    monkeypatch.setattr(markdown, "CHUNK", 4096)
    peaks = []
    for count in (1, 100, 500):
        (tmp_path / name).write_text(start + unit.format("Al" + " sang" * 200 + ".") * count + end)
        tracemalloc.start()
        found = sum(p.text.count("Al") for p in read_passages([str(tmp_path / name)]))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert found == count
    assert peaks[2] - peaks[1] < 200_000  # half of what the file grew by


MARKDOWN = """\
---
title: The page has a title.
---
Harbour rules
=============
Zoë opened the **new** [café][c]
in `2019`\\.[^1] ![The café burns.](a.png)<!-- It is hidden. -->

The tenant shall not:
1. keep a dog;
2. paint:
   * the door;
3. sublet the flat.

## Fees
Run this:

```
The code

does nothing.
```

Rent is due in ~~June~~ May.

[c]: cafe.html
"""
HTML = """\
<!DOCTYPE html><html><head><title>The page has a title.</title><style>p {}</style></head>
<body class="sidebar"><header>We sell flats.</header><nav><ul><li>Go home.</ul></nav>
<div class="x cookie-banner"><p>We use cookies.</div><script>a = "<p>It runs.</p>"</script>
<article><header><h1>Harbour
rules<a class="headerlink">¶</a></h1></header>Zo&euml; opened the <b>n</b>ew caf&#233;
in&nbsp;2019.<sup><a href="#1">1</a></sup><p hidden>It is hidden.
<p>The tenant shall not:<ol><li><p>keep a dog;<li>paint:<ul><li>the door;</ul><li>sublet the flat.
</ol><h2 id="menu">Fees</h2><p>Run this:<pre>The code runs.</pre></article>
<footer>We own this.</footer></body></html><p>Rent is due in <del>June</del> May.
"""


def word_file():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "We sell flats."
    document.add_heading("Harbour rules", 0)
    paragraph = document.add_paragraph("Zoë opened the ")
    for tag, words in [("w:del", "old "), ("w:ins", "new ")]:
        change = OxmlElement(tag)
        change.append(paragraph.add_run(words)._r)
        paragraph._p.append(change)
    paragraph.add_run("café in 2019.")
    document.add_paragraph("The tenant shall not:")
    for words, level in [("keep a dog;", ""), ("paint:", ""), ("the door;", " 2")]:
        document.add_paragraph(words, f"List Bullet{level}")
    document.add_paragraph("sublet the flat.", "List Bullet")
    document.add_heading("Fees", 1)
    document.add_paragraph("Run this:")
    document.add_paragraph("The code runs.", "macro")
    document.add_table(1, 1).cell(0, 0).text = "Rent is due in May."
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", MARKDOWN),
        ("a.md", "\ufeff" + MARKDOWN.replace("\n", "\r\n")),
        ("a.html", HTML),
        ("a.HTM.gz", gzip.compress(HTML.encode("utf-16"))),
        ("a.md.bz2", bz2.compress(MARKDOWN.encode())),
        ("a.md.xz", lzma.compress(MARKDOWN.encode())),
        ("a.docx", word_file()),
        ("a.docx.gz", gzip.compress(word_file())),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_marked_up_prose_loses_only_its_markup(read, name, content):
    passages = read(name, content)
    assert sentences(passages) == RULES
    assert [passage.heading for passage in passages] == ["Harbour rules", "Fees"]


@given(st.integers(50, 300))
def test_markdown_reads_alike_in_stretches_of_any_size(tmp_path_factory, size):
    path = tmp_path_factory.getbasetemp() / "a.md"
    path.write_bytes(MARKDOWN.replace("[c]\n", "(c)\n").replace("\n", "\r\n").encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "CHUNK", size)
        patch.setattr(markdown, "CHUNK", size)
        assert sentences(read_passages([str(path)])) == RULES


@given(st.integers(1, 400))
def test_html_reads_alike_in_chunks_of_any_size(size):
    page = HTML.replace("<li>paint", "</p></li><!-- </p> It is hidden. --><li>paint")
    chunks = [page[start : start + size] for start in range(0, len(page), size)]
    assert sentences(cut_passages(Document("a", "a"), html_blocks(chunks))) == RULES


def test_markup_may_declare_its_encoding(read):
    page = '<meta charset="windows-1252"><p>Zoë’s café'
    tree = '<?xml version="1.0" encoding="windows-1252"?><p>Zoë’s café</p>'
    for name, text in [("a.html", page), ("a.xml", tree)]:
        assert sentences(read(name, text.encode("cp1252"))) == ["Zoë’s café"]


@pytest.mark.parametrize(
    ("name", "limit", "nest"),
    [
        ("a.html", 5000, lambda n: "<div>" * (n - 2) + "Al sang."),
        ("a.xml", 250, lambda n: "<a>" * n + "Al sang." + "</a>" * n),
        ("a.md", 60, lambda n: ">" * (n - 1) + " Al sang."),
        ("a.jsonl", 100, lambda n: f'{{"text": "Al sang.", "n": {"[" * n}{"]" * n}}}'),
    ],
)
def test_nesting_is_read_up_to_its_limit_and_refused_past_it(read, name, limit, nest):
    assert sentences(read(name, nest(limit), keep_fields=("n",))) == ["Al sang."]
    for depth in (limit + 1, 20_000):
        (failure,) = read(name, nest(depth), keep_fields=("n",))
        assert f"nested over {limit:,} levels" in failure.message


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.bin", data)
    return file.getvalue()


def parquet_file(text):
    table = pyarrow.table({"text": [text]})
    pyarrow.parquet.write_table(table, file := io.BytesIO(), compression="zstd")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.txt.gz", lambda data: gzip.compress(data) * 20),
        ("a.txt.bz2", lambda data: bz2.compress(data) * 20),
        ("a.txt.xz", lambda data: lzma.compress(data) * 20),
        ("a.docx", lambda data: zipped(data * 20)),
        ("a.parquet", lambda data: parquet_file(data.decode() * 20)),
    ],
)
def test_what_unpacks_too_far_is_refused_before_any_of_it_is_read(read, name, pack):
    (failure,) = read(name, pack(b"Al sang. " * 70_000))
    assert "unpacks to over 250 times" in failure.message


def test_a_parquet_row_has_the_limit_of_a_line(read, monkeypatch):
    monkeypatch.setattr("spacy_cte.documents.formats.rows.MAX_RECORD", 5)
    assert "row 1: its text is longer" in faults(read("a.parquet", parquet_file("Al sang.")))[0]


def test_markdown_that_only_looks_like_markup_loses_no_text(read):
    passages = read("a.md", "---\n\nNote: add a <script> tag.\n\n---\n\nAl sang.")
    assert sentences(passages) == ["Note: add a <script> tag.", "Al sang."]


def test_a_word_file_that_unpacks_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(docx_format, "MAX_MARKUP", 1000)
    assert "over 1,000 bytes" in faults(read("a.docx", word_file()))[0]


REGULATION = """\
<rules xmlns="harbour"><note>It is a draft.</note><content>
<section><subject>§ 1 Guests</subject>
  <paragraph marker="(a)"><title>Pets</title>
    <content><def>A</def> <ref>guest</ref> shall<footnote>See <b>b</b>.</footnote> not:</content>
    <paragraph marker="A."><content>Smoke; or</content></paragraph>
    <paragraph marker="B."><title>Dogs</title><content>Bring a
      dog.</content></paragraph>
  </paragraph>
</section>
<section><paragraph marker=""><content>Rent is due.</content></paragraph></section>
</content></rules>"""


def test_an_xml_selector_keeps_markers_and_headings_from_around_it(read):
    passages = read("a.xml", REGULATION, xml_element="Paragraph/content")
    lead_in = "(a) A guest shall not:"
    items = [f"{lead_in} > (A) Smoke; or", f"{lead_in} > (B) Bring a dog."]
    assert sentences(passages) == [lead_in, *items, "Rent is due."]
    assert [passage.heading for passage in passages] == ["§ 1 Guests", None]
    assert sentences(read("a.xml", REGULATION, xml_element="note, footnote"))[1] == "(a) See b."
    assert sentences(read("a.xml", REGULATION))[:2] == ["It is a draft.", "§ 1 Guests"]
    assert "found: rules, note" in faults(read("a.xml", REGULATION, xml_element="body"))[0]


def test_xml_entities_read_no_other_file(read, tmp_path):
    (tmp_path / "other.txt").write_text("Bo hid.")
    entities = f'<!ENTITY a "Al"><!ENTITY b SYSTEM "{tmp_path / "other.txt"}">'
    assert sentences(read("a.xml", f"<!DOCTYPE p [{entities}]><p>&a; sang.</p>")) == ["Al sang."]
    assert "Bo hid" not in repr(read("a.xml", f"<!DOCTYPE p [{entities}]><p>&b;</p>"))


def pdf_file(pages):
    """Each line is its left edge, its top, its font and its words."""
    pdf = FPDF(unit="pt")
    for number, lines in enumerate(pages, 1):
        pdf.add_page()
        furniture = [
            (72, 40, "times", f"We sell flats | {number}"),
            (300, 800, "times", f"{number}"),
        ]
        for left, top, font, words in [furniture[0], *lines, furniture[1]] if lines else []:
            pdf.set_font(font.removesuffix(" bold"), "B" * font.endswith("bold"), 11)
            pdf.text(left, top, words)
    return bytes(pdf.output())


def test_pdf_sentences_run_over_lines_and_pages_without_furniture(read):
    first = [
        (72, 120, "times bold", "Harbour rules"),
        (72, 133, "times", "Zoë Adler and her brother opened the new har-"),
        (72, 146, "times", "bour café in 2019. After the flood they sold it to"),
    ]
    second = [
        (72, 120, "times", "Norvex. Run this:"),
        (72, 133, "courier", "The code runs."),
        (72, 160, "times", "The tenant shall not:"),
        (72, 173, "times", "- paint:"),
        (90, 186, "times", "- the door;"),
        (72, 199, "times", "- sublet the flat."),
    ]
    passages = read("a.pdf.gz", gzip.compress(pdf_file([first, second])))
    assert [(passage.page, sentences([passage])) for passage in passages] == [
        (
            1,
            [
                "Harbour rules",
                "Zoë Adler and her brother opened the new harbour café in 2019.",
                "After the flood they sold it to Norvex.",
            ],
        ),
        (2, ["Run this.", RULES[2], *RULES[4:7]]),
    ]


def test_pdf_sentences_that_differ_in_a_number_are_no_running_head(read):
    pages = [[(72, 60, "times", f"Mill {n} closed.")] for n in (1, 2)]
    passages = read("a.pdf", pdf_file([pages[0], [], pages[1]]))
    assert [(p.page, p.text.strip()) for p in passages] == [
        (1, "Mill 1 closed."),
        (3, "Mill 2 closed."),
    ]
    assert text_of(read("scan.pdf", pdf_file([[]]))) == ""


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", ",\n,,,\n\n"),
        TABLE.replace("id,date,desk,text", "Our text, by desk\n\n ID ,Date,DESK, Text"),
        "sep=;\n" + TABLE.replace(",", ";").replace("; ", ", ").replace('"', ""),
        TABLE.replace(",", "\t").replace("\t ", ", "),
        TABLE.replace("\n8", "\nid,date,desk,text\n8").replace("2021-05-04", "4 May 2021"),
    ],
)
def test_a_table_as_people_save_it(read, table):
    items = read("a.csv", table, **FIELDS)
    assert (rows(items), faults(items)) == (ROWS, [])


def test_json_lines_and_parquet_give_the_tables_documents(read):
    objects = [
        {"id": 7, "Date": date(2021, 5, 4), "desk": "Local", "text": ROWS[0][3]},
        {"id": 8.0, "desk": "Trade", "text": ROWS[1][3]},
    ]
    lines = "\r\n\n".join(json.dumps(item, default=str) for item in objects)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), file := io.BytesIO())
    for name, content in [("a.jsonl", lines), ("a.parquet", file.getvalue())]:
        assert rows(read(name, content, **FIELDS)) == ROWS
        assert "no field 'dat' (found: 'id'" in faults(read(name, content, date_field="dat"))[0]


def test_unquoted_text_keeps_its_commas_and_quotation_marks(read):
    assert text_of(read("a.csv", "text\nAl sang, and Bo left.")) == "Al sang, and Bo left."
    passages = read("a.tsv", 'id\ttext\n1\t"We won," Al said.\n2\t"We lost\n3\tBo left.\n')
    assert [p.text for p in passages] == ['"We won," Al said.', '"We lost', "Bo left."]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"9,,Local,Al sang, and Bo left.", "4 cells and this row 5"),
        (b"9,", "4 cells and this row 2"),
        (b'9,,Local,"We won," Al said.', "quotation mark"),
        (b"9,01/02/2024,Local,Al sang.", "'01/02/2024' is ambiguous"),
        (b",,Local,Al sang.", "no id"),
        (b"9,,Local,Zo\xeb sang.", "not UTF-8"),
    ],
)
def test_a_bad_row_of_a_table_fails_alone(read, row, cause):
    items = read("a.csv", TABLE.encode().replace(b"\n8", b"\n" + row + b"\n8"), **FIELDS)
    (message,) = faults(items)
    assert rows(items) == ROWS and "a.csv: line 3" in message and cause in message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "Al', "not JSON"),
        ("[1]", "not a JSON object"),
        ('{"text": ["Al"]}', "holds list"),
        ('{"body": "Al"}', "--text-field"),
        ('{"text": "\\ud83d"}', "surrogate"),
        ('{"Text": "", "TEXT": ""}', "several fields"),
        pytest.param("[" * 100_000, "nested", id="nested"),
    ],
)
def test_a_bad_json_line_fails_alone(read, line, cause):
    lines = f'{{"text": null, "n": NaN}}\n{line}\n{{"text": "Al sang."}}'
    first, failure, last = read("a.jsonl", lines, keep_fields=("n",))
    assert "line 2" in failure.message and cause in failure.message
    assert (first.text, first.document.fields) == ("", {"n": None})
    assert last.document.id.endswith("a.jsonl:3")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id;body\n1;Al sang.\n", "(found: 'id', 'body'); give --text-field"),
        ("a.csv", "text,text\nAl,Bo\n", "several fields"),
        ("a.json", '[\n{"text": "Al sang."}\n]', "not JSON Lines"),
    ],
)
def test_a_file_of_the_wrong_shape_fails_once(read, name, content, cause):
    (failure,) = read(name, content)
    assert cause in failure.message


def test_wikipedia_gives_a_document_an_article(read):
    dump = """\
<doc id="1" url="?curid=1" title="The "Salt" &amp; Co">
The "Salt" &amp; Co

It sells&lt;br&gt;salt &amp; tea.<ref name="a">A note.</ref> Its shops are:
Bo runs it
</doc>
<doc id="2" url="?curid=2" title="Cut">
<doc id="3" url="?curid=3" title="Empty">
Empty

</doc>
"""
    first, failure, last = read("wiki_00", dump, keep_fields=("url",))
    assert sentences([first]) == ["It sells salt & tea.", "Its shops are.", "Bo runs it"]
    assert (first.document.id, first.heading) == ("1", 'The "Salt" & Co')
    assert "line 7: the article has no </doc>" in failure.message
    assert (last.text, last.document.fields) == ("", {"url": "?curid=3"})
    assert read("wiki_00", dump, id_field="title")[-1].document.id == "Empty"


def test_a_list_in_markup_keeps_its_negation_in_the_pipeline(read, shipped):
    (passage,) = read("a.html", "<p>The tenant shall not:<ul><li>keep a dog;<li>paint the door.")
    claims = [item for item in shipped(passage.text)._.tuples if "door" in item.text]
    assert claims and all(item.negated for item in claims)


def table_file(text, delimiter):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([["n", "text"], [1, text]])
    return file.getvalue()


SAVERS = {
    "a.txt": str,
    "a.md": str,
    "a.html": lambda text: f"<p>{html.escape(text)}",
    "a.xml": lambda text: f"<p>{html.escape(text).translate(NOT_IN_XML)}</p>",
    "a.jsonl": lambda text: json.dumps({"text": text}, ensure_ascii=False),
    "a.csv": lambda text: table_file(text, ","),
    "a.tsv": lambda text: table_file(text, "\t"),
    "wiki": lambda text: f'<doc id="1">\n{html.escape(text)}\n</doc>',
}
NOT_IN_XML = dict.fromkeys({*range(32), 0xFFFE, 0xFFFF} - {*b"\t\n\r"})
PIECES = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6) | (
    st.sampled_from(["Zoë", "sold the café", "in 2019.", *' \n\r\t\u2028\ufeff\u0301😀<&"*'])
)


@pytest.mark.parametrize("name", SAVERS)
@settings(max_examples=20)
@given(st.lists(PIECES, max_size=12), st.sampled_from(["", " "]))
def test_any_text_gives_offsets_that_reproduce_their_words(
    shipped, tmp_path_factory, name, pieces, joint
):
    written = f"Al sang. {joint.join(pieces)} Bo sold the boat in May."
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(SAVERS[name](written).encode())
    text = text_of(read_passages([str(path)]))
    assert text == written or name not in ("a.txt", "a.jsonl", "a.csv", "a.tsv")
    records = list(extract_records(shipped, [str(path)], pytest.fail))
    assert records
    for record in records:
        assert text[slice(*record["sentence_offsets"])] == record["sentence"]
        for _, field in labelled_fields(record):
            quoted = [field.get("implied", ""), *(text[a:b] for a, b in field["offsets"])]
            assert " ".join(quoted).split() == field["text"].split()
