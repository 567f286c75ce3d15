// The sentences, the table and the evidence of a fact.

const EVIDENCE_AT_ONCE = 50;

const mark = (label, text) => html("mark", { "data-label": label, title: label }, text);
const badges = (fact) => fact.status.map((word) => html("span", { class: "badge", "data-status": word }, word));
const periodBadge = (fact) => period(fact) && html("span", { class: "badge period" }, period(fact));

/** A resolved pronoun or a linked name is followed by what it stands for. */
function wording({ text, node }) {
  return !node || fold(text).includes(fold(node.label)) ? text : `${text} (${node.label})`;
}

function highlight(text, marks) {
  const characters = [...text]; // offsets count code points, as Python does
  const labels = [];
  for (const [label, start, end] of marks) {
    for (let at = Math.max(start, 0); at < Math.min(end, characters.length); at++) labels[at] ??= label;
  }
  const pieces = [];
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (end < characters.length && labels[end] === labels[start]) continue;
    const piece = characters.slice(start, end).join("");
    pieces.push(labels[start] ? mark(labels[start], piece) : piece);
    start = end;
  }
  return pieces;
}

function source({ docId, date, page, heading }) {
  return [docId === "-" ? "standard input" : docId, date, page && `page ${page}`, heading].filter(Boolean);
}

function bySentence(facts) {
  const groups = new Map();
  for (const fact of facts) {
    for (const { sentence, marks } of fact.evidence) {
      if (!groups.has(sentence)) groups.set(sentence, { sentence, uses: [] });
      groups.get(sentence).uses.push({ fact, marks });
    }
  }
  return [...groups.values()].sort(({ sentence: a }, { sentence: b }) => a.rank - b.rank || a.start - b.start);
}

function drawSentences(groups, actions) {
  return groups.map(({ sentence, uses }) => {
    const quote = html("blockquote");
    const show = (marks) => quote.replaceChildren(...highlight(sentence.text, marks));
    show(uses[0].marks);
    const lines = uses.map(({ fact, marks }) => {
      const point = () => show(marks);
      const events = { mouseenter: point, focus: point, ...choosable(() => actions.choose(fact)) };
      return html(
        "div",
        { class: "fact", "data-fact": fact.id, role: "button", ...events },
        fact.parts.map((part) => [mark(part.label, wording(part)), " "]),
        periodBadge(fact),
        fact.status[0] !== "asserted" && badges(fact),
      );
    });
    return html("article", {}, html("div", { class: "source" }, source(sentence).join(" · ")), quote, lines);
  });
}

const partsWith = (fact, labels) => fact.parts.filter((part) => labels.includes(part.label));
const textColumn = (...labels) => ({ value: (fact) => partsWith(fact, labels).map(wording).join(" · ") });
const limitsOf = (fact) => partsWith(fact, [...fact.kinds, "attribution"]);

const COLUMNS = {
  Subject: textColumn("subject"),
  Relation: textColumn("relation"),
  Object: textColumn("object", "argument"),
  Limits: {
    value: (fact) => limitsOf(fact).map(wording).join(" "),
    cell: (fact) => limitsOf(fact).map((part) => [mark(part.label, wording(part)), " "]),
  },
  Period: { value: (fact) => fact.start ?? fact.end ?? "", cell: periodBadge },
  Status: { value: (fact) => fact.status.join(" "), cell: badges },
  "Conf.": { value: (fact) => fact.confidence, cell: (fact) => fact.confidence.toFixed(2) },
  Seen: { value: (fact) => fact.evidence.length, cell: (fact) => number(fact.evidence.length) },
};

function sorted(facts, { column, direction }) {
  if (!column) return facts;
  const keyed = facts.map((fact) => {
    const value = COLUMNS[column].value(fact);
    return { fact, key: typeof value === "string" ? fold(value) : value };
  });
  const emptyLast = (a, b) => (a.key === "") - (b.key === "");
  keyed.sort((a, b) => emptyLast(a, b) || direction * ((a.key > b.key) - (a.key < b.key)));
  return keyed.map(({ fact }) => fact);
}

function drawTable(facts, actions, { column, direction }) {
  const headings = Object.keys(COLUMNS).map((name) =>
    html(
      "th",
      { "aria-sort": name !== column ? "none" : direction > 0 ? "ascending" : "descending" },
      html("button", { click: () => actions.sort(name) }, name),
    ),
  );
  const rows = facts.map((fact) =>
    html(
      "tr",
      { class: "fact", "data-fact": fact.id, ...choosable(() => actions.choose(fact)) },
      Object.values(COLUMNS).map(({ value, cell }) => html("td", {}, (cell ?? value)(fact))),
    ),
  );
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows));
}

function drawQuote({ sentence, marks, confidence }) {
  const place = `characters ${sentence.start}–${sentence.start + [...sentence.text].length}`;
  const caption = [...source(sentence), place, `confidence ${confidence.toFixed(2)}`].join(" · ");
  return html(
    "figure",
    {},
    html("blockquote", {}, highlight(sentence.text, marks)),
    html("figcaption", { class: "source" }, caption),
  );
}

function drawEvidence(fact, actions) {
  const entry = (name, ...content) => [html("dt", {}, name), html("dd", {}, ...content)];
  const nodeLink = (node) =>
    node && isNamed(node) && html("button", { class: "link", click: () => actions.focus(node) }, "all facts");
  const quotes = html("div");
  const showMore = () => {
    const shown = quotes.childElementCount;
    quotes.append(...fact.evidence.slice(shown, shown + EVIDENCE_AT_ONCE).map(drawQuote));
    more.hidden = quotes.childElementCount === fact.evidence.length;
  };
  const more = html("button", { click: showMore }, "Show more");
  showMore();
  return [
    html("h2", {}, "Fact"),
    html(
      "dl",
      {},
      fact.parts.map((part) =>
        entry(part.label, mark(part.label, wording(part)), part.node?.kbId && ` ${part.node.kbId}`, nodeLink(part.node)),
      ),
      period(fact) && entry("period", period(fact)),
      entry("status", badges(fact)),
      entry("id", html("span", { class: "source" }, fact.id)),
    ),
    html("h2", {}, `Evidence (${number(fact.evidence.length)})`),
    quotes,
    more,
  ];
}
