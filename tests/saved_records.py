"""Records made from labels, so that tests of the exports do not depend on a model."""

import json
from functools import cache

import spacy
from conftest import labelled_docs
from spacy.tokens import Doc

from spacy_cte.export import to_records

CLAIMS = """\
Ada Byrne founded Norvex Marine.
  Ada Byrne | founded | Norvex Marine
Ada Byrne led Norvex Marine from 2009 to 2017.
  Ada Byrne | led | Norvex Marine | T: from 2009 to 2017
Norvex Marine sold ferries and tugs to Kestrel Lines in Oban in March 2012.
  Norvex Marine | sold | ferries | X: to Kestrel Lines | L: in Oban | T: in March 2012
  Norvex Marine | sold | tugs | X: to Kestrel Lines | L: in Oban | T: in March 2012
Norvex Marine did not own Kestrel Lines in 2012.
  Norvex Marine | did not own | Kestrel Lines | T: in 2012
Kestrel Lines bought Tern Docks, the union said.
  Kestrel Lines | bought | Tern Docks | A: the union
If the vote passes, Tern Docks joins Norvex Marine.
  Tern Docks | joins | Norvex Marine | C: If the vote passes
Tern Docks may sue Ada Byrne.
  Tern Docks | may sue | Ada Byrne | D: possibility
Ivo Marsh left Tern Docks?
  Ivo Marsh | left | Tern Docks | M: question
Ivo Marsh, a pilot, retired in 2019.
  Ivo Marsh | [is] | a pilot
  Ivo Marsh | retired | | T: in 2019
Close the valve because it leaks.
  | Close | the valve | causal: because it leaks | M: command
"""
STATUSES = {
    "founded": "asserted",
    "led": "asserted",
    "sold": "asserted",
    "did not own": "negated",
    "bought": "reported",
    "joins": "conditional",
    "may sue": "possibility",
    "left": "question",
    "is": "asserted",
    "retired": "asserted",
    "Close": "causal command",
}


@cache
def english():
    return spacy.blank("en")


def make_doc(labels, doc_id=None, date=None):
    sentences = labelled_docs(english(), labels)
    for sentence in sentences:
        del sentence.user_data["cte_annotation"]  # which from_docs would warn of
    doc = Doc.from_docs(sentences)
    doc.user_data.update(doc_id=doc_id, doc_date=date)
    return doc


def make_records(labels=CLAIMS, doc_id="a.txt", date=None):
    return list(to_records(make_doc(labels, doc_id, date)))


def clause(subject, relation, object="", *marked):
    """The labels of a sentence that is its fields in order, such as `T: in 2012`."""
    words = [subject, relation, object, *(field.partition(": ")[2] for field in marked)]
    return (
        f"{' '.join(filter(None, words))} .\n  {' | '.join([subject, relation, object, *marked])}\n"
    )


def record_of(subject, relation, object, doc_id="a.txt", start=0):
    """A record of any three strings, which the line format could not hold."""
    record = json.loads(_template())
    sentence = f"{subject} {relation} {object}"
    record.update(doc_id=doc_id, text=sentence, sentence=sentence)
    record["sentence_offsets"] = [start, start + len(sentence)]
    for label, text in (("subject", subject), ("relation", relation), ("object", object)):
        record[label].update(text=text, offsets=[[start, start + len(text)]])
        start += len(text) + 1
    return record


def link(field, kb_id, label, words=None):
    words = words or field["text"]
    start = field["offsets"][0][0] + field["text"].index(words)
    field["links"].append({"id": kb_id, "label": label, "offsets": [start, start + len(words)]})


def save(records, path):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@cache
def _template():
    return json.dumps(make_records(clause("A", "b", "c"))[0])
