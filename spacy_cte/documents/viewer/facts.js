// The page's data, and which facts pass the filters.

const FIELD_LABELS = ["subject", "relation", "object", "argument", "attribution"];
const NO_CONSTRAINT = "(none)";

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const isNamed = (node) => node.kind === "entity" || node.kind === "name";
const partOf = (fact, label) => fact.parts.find((part) => part.label === label);

function unpack(data) {
  const nodes = data.nodes.map(([label, kind, kbId]) => ({ label, kind, kbId }));
  const documents = new Map();
  const sentences = data.sentences.map(([docId, date, page, heading, start, text]) => {
    if (!documents.has(docId)) documents.set(docId, documents.size);
    const words = fold(`${text} ${docId ?? ""} ${heading ?? ""}`);
    return { docId, date, page, heading, start, text, words, rank: documents.get(docId) };
  });
  return data.facts.map(([id, status, negated, start, end, packedParts, quotes]) => {
    const parts = packedParts.map(([label, text, node]) => ({ label, text, node: nodes[node] }));
    const evidence = quotes.map(([at, confidence, marks]) => ({ sentence: sentences[at], confidence, marks }));
    const words = parts.flatMap(({ text, node }) => [text, node?.label, node?.kbId]);
    return {
      id, negated, start, end, parts, evidence,
      status: status.split(" "),
      kinds: parts.map((part) => part.label).filter((label) => !FIELD_LABELS.includes(label)),
      confidence: evidence.reduce((best, item) => Math.max(best, item.confidence), 0),
      words: fold([id, ...words].join(" ")),
    };
  });
}

/** An undated fact is in no year; a period with one end is open at the other. */
function isInYear({ start, end }, year) {
  return Boolean(start || end) && !(parseInt(start) > year) && !(parseInt(end) < year);
}

function select(facts, { search, kind, year, polarity, status, confidence, node }) {
  const terms = fold(search).split(/\s+/).filter(Boolean);
  const has = (fact, term) =>
    fact.words.includes(term) || fact.evidence.some((item) => item.sentence.words.includes(term));
  return facts.filter(
    (fact) =>
      fact.confidence >= Number(confidence) &&
      (!kind || (kind === NO_CONSTRAINT ? !fact.kinds.length : fact.kinds.includes(kind))) &&
      (!year || isInYear(fact, Number(year))) &&
      (!polarity || fact.negated === (polarity === "negated")) &&
      (!status || fact.status.includes(status)) &&
      (!node || fact.parts.some((part) => part.node === node)) &&
      terms.every((term) => has(fact, term)),
  );
}

function period({ start, end }) {
  if (start && end) return start === end ? start : `${start} – ${end}`;
  return start ? `from ${start}` : end ? `until ${end}` : "";
}
