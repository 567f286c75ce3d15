"""A few invented sentences in the format of each corpus that the workflow reads."""

import hashlib
import json
import tarfile

from conftest import LABELS

NAMES = "Ada Bram Cleo Dirk Edda Finn Greta Hugo Ines Joost Kari Lars".split()
GOODS = ["sea salt", "goat cheese", "rye bread", "plum jam"]
CLAIMS = [(name, goods) for name in NAMES for goods in GOODS]


def _tree(number, name, verb):
    rows = [(name, 2, "nsubj"), (verb, 0, "root"), ("figs", 2, "obj"), ("today", 2, "obl")]
    lines = [f"# sent_id = blog-one-{number:04}", f"# text = {name} {verb} figs today"]
    lines += [
        f"{i}\t{word}\t_\t_\t_\t_\t{head}\t{dep}\t_\t_"
        for i, (word, head, dep) in enumerate(rows, 1)
    ]
    return "\n".join(lines) + "\n\n"


def _roles(index):
    cells = [
        "NNP * - - (ARG0*)",
        "VBD * eat eat.01 (V*)",
        "NNS * - - (ARG1*)",
        "NN * - - (ARGM-TMP*)",
    ]
    return "".join(f"one.xml {index} {i} [WORD] {cell}\n" for i, cell in enumerate(cells)) + "\n"


def toy_files():
    def each(template, claims=CLAIMS):
        return "".join(template.format(*claim) + "\n" for claim in claims)

    dev, test = CLAIMS[:40], CLAIMS[40:]
    cycleoie = "{0} ships {1} .\tsubject <is> {0} <and> relation <is> ships <and> object <is> {1}"
    openie4 = "0.9\t\tArg({0},List())\tRelation(sells,List())\tArg({1},List())\t{0} sells {1} ."
    article = '<doc id="1" title="{1}">\n{1}\n\n{0} wraps the {1} in paper. Is {1} cheap?\n</doc>'
    return {
        "carb/dev.txt": each("{0} sells {1} .", dev),
        "carb/test.txt": each("{0} sells {1} .", test),
        "carb/gold/dev.tsv": each("{0} sells {1} .\tsells\t{0}\t{1}", dev),
        "carb/gold/test.tsv": each("{0} sells {1} .\tsells\t{0}\t{1}\tC: they say", test),
        "carb/system_outputs/test/openie4_output.txt": each(openie4, test),
        "cteb/gold.txt": each("{0} buys {1} in May .\tbuys\t{0}\t{1}\tin May\t\t\t"),
        "cycleoie/imojie_sample/a": "source\ttarget\n" + each(cycleoie),
        # One sentence of the test set, which the converter has to drop.
        "cycleoie/lsoie_gpt/examples/a.tsv": each(cycleoie.replace("ships", "packs"))
        + each(cycleoie.replace("ships", "sells"), test[:1]),
        "tupleinf/a_pt1.md": "# Title\n" + each("> {0} likes {1}.\n\n| 0.9 | ({0}; likes; {1}) |"),
        **{
            f"ud_ewt/en_ewt-ud-{split}.conllu": "".join(
                _tree(number, name, verb) for number, name in enumerate(NAMES * 4, 1)
            )
            for split, verb in (("train", "ate"), ("dev", "dried"), ("test", "picked"))
        },
        "propbank_ewt/ewt/blog/00/one.xml.gold_skel": "".join(map(_roles, range(len(NAMES) * 4))),
        "wikipedia/2021/wiki_00": each(article),
    }


def write_toy_assets(assets, archives):
    """Archives of the toy corpora, their manifests, and labels."""
    files = toy_files()
    for name, text in files.items():
        (archives / name).parent.mkdir(parents=True, exist_ok=True)
        (archives / name).write_bytes(text.encode())
    for corpus in {name.split("/")[0] for name in files}:
        with tarfile.open(archives / f"{corpus}.tar.xz", "w:xz") as archive:
            archive.add(archives / corpus, corpus)
    for folder in ("written", "tuning"):
        (assets / "labels" / folder).mkdir(parents=True)
        (assets / "labels" / folder / "toy.txt").write_text(LABELS)
    rows = [f"{name}\t\t{hashlib.md5(text.encode()).hexdigest()}\n" for name, text in files.items()]
    (assets / "tuples.tsv").write_text("".join(["path\turl\tmd5\n", *rows[:-1]]))
    (assets / "phrases.tsv").write_text("path\turl\tmd5\n" + rows[-1])
    (assets / "labels/held_out.txt").write_text("")
    for name in ("train", "uncertain", "items"):
        (assets / f"labels/{name}.jsonl").write_text("")
    sentence = "Ada wraps the sea salt in paper."
    record = {
        "file": "wikipedia/2021/wiki_00",
        "document": 0,
        "offsets": [10, 10 + len(sentence)],
        "cleaner": 1,
        "hash": hashlib.sha256(sentence.encode()).hexdigest()[:8],
        "tuples": [{"anchor": 4, "fields": [["subject", [[0, 3]]], ["relation", [[4, 9]]]]}],
    }
    for name in ("dev", "test", "test_items"):
        (assets / f"labels/{name}.jsonl").write_text(json.dumps(record))
