import pytest

from spacy_cte.corpus.brat import BratAttribute, BratEvent, BratRelation, read_brat

TEXT = "Mara did not sell the blue or red jugs to Ivo.\n"
ANNOTATIONS = """\
R1\tOwns Arg2:T3 Arg1:T1\t
T1\tPerson 0 4\tMara
T2\tSale 13 17\tsell
T3\tGoods 22 26;34 38\tblue jugs
T4\tPerson 42 45\tIvo
E1\tSale:T2 Seller:T1 Goods:T3
A1\tNegated E1
A2\tCertainty E1 High
*\tKnows T1 T4
#1\tAnnotatorNotes T1\ta potter
N1\tReference T1 Wikidata:Q1\tMara
"""


def write(folder, annotations=ANNOTATIONS, text=TEXT):
    (folder / "a.txt").write_bytes(text.encode())
    (folder / "a.ann").write_bytes(annotations.encode())
    return folder / "a.ann"


@pytest.mark.parametrize("saved", [ANNOTATIONS, "\ufeff" + ANNOTATIONS.replace("\n", "\r\n\r\n")])
def test_reads_every_kind_of_line(tmp_path, saved):
    write(tmp_path, saved)
    [document] = read_brat(tmp_path)
    goods = document.entities["T3"]
    assert (goods.type, goods.offsets, goods.text) == ("Goods", ((22, 26), (34, 38)), "blue jugs")
    assert document.relations == [
        BratRelation("R1", "Owns", "T1", "T3"),
        BratRelation("*", "Knows", "T1", "T4"),
    ]
    roles = (("Seller", "T1"), ("Goods", "T3"))
    assert document.events == {"E1": BratEvent("E1", "Sale", "T2", roles)}
    assert document.attributes == [
        BratAttribute("A1", "Negated", "E1", None),
        BratAttribute("A2", "Certainty", "E1", "High"),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T9\tPerson 1 5\tMara", "the text has 'ara '"),
        ("T9\tPerson 40 99\tIvo", "not a range"),
        ("T1\tPerson 0 4\tMara", "defined twice"),
        ("R2\tOwns Arg1:T1 Arg2:T8", "T8 is not defined"),
        ("R2\tOwns Arg1:T1", "not a brat"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, line, cause):
    with pytest.raises(ValueError, match=f"a.ann, line 12: .*{cause}"):
        read_brat(write(tmp_path, ANNOTATIONS + line))


def test_missing_files_are_named(tmp_path):
    with pytest.raises(ValueError, match="no .ann file"):
        read_brat(tmp_path)
    write(tmp_path).with_suffix(".txt").unlink()
    with pytest.raises(ValueError, match="a.txt"):
        read_brat(tmp_path)
