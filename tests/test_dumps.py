"""The readers of dumps, on changed and on generated files."""

import bz2
import gzip
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutations import mutated, read_or_refused

from spacy_cte.knowledge.entities import Entity
from spacy_cte.knowledge.sources import read_source

VALUE = {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": "Q2"}}
ITEM = {
    "id": "Q1",
    "type": "item",
    "labels": {"en": {"value": "Norvex"}},
    "descriptions": {"en": {"value": "firm"}},
    "aliases": {"en": [{"value": "NVX"}]},
    "claims": {"P159": [{"mainsnak": {"datavalue": VALUE}}]},
}
LABEL = "<http://x.org/a> <http://x.org/label>"
SAMPLES = {
    "d.json": f"[\n{json.dumps(ITEM)},\n{json.dumps(ITEM)}\n]\n",
    "d.tsv": "head\trelation\ttail\n\"Norvex\"\tbasedIn\tQ2\n# note\nQ2\tlabel\t'Tarnby'@en\n",
    "d.nt": f'{LABEL} "T\\u00E5rnby"@en .\n<http://x.org/a> <http://x.org/in> <http://x.org/b> .\n',
    "d.ttl": '@prefix x: <http://x.org/> .\nx:a x:label """A\nB""" ;\n x:in x:b, [ x:p (1) ] .\n',
}
TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dumps")


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_source(path))


@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_a_changed_dump_gives_text_or_names_its_line(folder, name, data):
    with read_or_refused(folder / name):
        for entity in read(folder / name, data.draw(mutated(SAMPLES[name]))):
            assert "".join([*entity[:3], *entity.aliases, *sum(entity.edges, ())]).encode()


@given(TEXTS)
def test_a_label_is_read_as_it_was_written(folder, label):
    item = ITEM | {"labels": {"en": {"value": label}}}
    assert read(folder / "d.json", json.dumps(item, ensure_ascii=False))[0].label == label
    assert (
        read(folder / "d.nt", f"{LABEL} {json.dumps(label, ensure_ascii=False)} .")[0][1] == label
    )
    if cell := " ".join(label.split()).replace("@", ""):
        quoted = cell.replace('"', '""')
        assert read(folder / "d.tsv", f'a\tlabel\t"{quoted}"\r\n')[0].label == cell.strip()


@pytest.mark.parametrize("value", ["7", "null", "[]", '"\\ud800"'])
@pytest.mark.parametrize("field", ['"Q1"', '"Norvex"', '"firm"', '"NVX"'])
def test_an_id_or_name_that_is_no_text_is_refused(folder, field, value):
    with pytest.raises(ValueError, match="d.json, line 2: "):
        read(folder / "d.json", SAMPLES["d.json"].replace(field, value))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_stray_byte_is_named_with_its_line(folder, name):
    with pytest.raises(ValueError, match=f"{name}, line 2: it is not UTF-8"):
        read(folder / name, SAMPLES[name].encode().replace(b"\n", b"\n\xe9", 1))


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_an_archive_that_is_cut_anywhere_is_refused(folder, suffix, packer):
    packed = packer.compress(SAMPLES["d.nt"].encode())
    assert read(folder / f"d.nt.{suffix}", packed) == read(folder / "d.nt", SAMPLES["d.nt"])
    for size in range(1, len(packed), 7):
        with pytest.raises(ValueError, match=rf"{suffix}, line \d: it cannot be read"):
            read(folder / f"d.nt.{suffix}", packed[:size])


def test_an_items_number_may_have_a_point(folder):
    [entity, _] = read(
        folder / "d.json", SAMPLES["d.json"].replace('"id": "Q2"', '"numeric-id": 2.0')
    )
    assert entity.edges == (("P159", "Q2"),)


def test_an_empty_source_is_mentioned(folder, caplog):
    assert read(folder / "d.tsv", "") == [] and "d.tsv is empty" in caplog.text


def test_open_brackets_in_text_do_not_add_up_to_nesting(folder):
    assert len(read(folder / "d.ttl", f'{LABEL} "1 <<( [" .\n' * 3000)) == 3000


def test_only_the_first_row_names_the_columns(folder):
    header = "head\trelation\ttail\n"
    records = read(folder / "d.tsv", f"{header}object\tlabel\tSubject\n{header}a\tlabel\tB\n")
    assert [(record.id, record.label) for record in records] == [("object", "Subject"), ("a", "B")]


def test_text_in_a_table_may_give_its_language(folder):
    rows = 'Q1\tlabel\t\'Kiel\\\'s\'@en\nQ1\tlabel\t"Kieler"@de\nQ1\talias\t"KL"@eng\n'
    assert read(folder / "d.tsv", rows) == [Entity("Q1", "Kiel's"), Entity("Q1", aliases=("KL",))]
