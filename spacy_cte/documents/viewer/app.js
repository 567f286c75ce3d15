// The state of the page. Only one page of a view is ever in the document, so size costs little.

const facts = unpack(JSON.parse(byId("data").textContent));
const FILTERS = ["search", "kind", "year", "polarity", "status", "confidence"];
const state = { tab: "sentences", items: [], page: 0, node: null, chosen: null, order: {} };

const actions = {
  choose(fact) {
    state.chosen = fact;
    byId("evidence").replaceChildren(...drawEvidence(fact, actions));
    byId("evidence").scrollTop = 0;
    markChosen();
  },
  focus(node) {
    state.node = node;
    refresh();
  },
  sort(column) {
    state.order = { column, direction: state.order.column === column ? -state.order.direction : 1 };
    refresh();
  },
};

const VIEWS = {
  sentences: {
    size: 50,
    unit: "Sentences",
    arrange: bySentence,
    draw: (items) => drawSentences(items, actions),
  },
  table: {
    size: 100,
    unit: "Facts",
    arrange: (found) => sorted(found, state.order),
    draw: (items) => [drawTable(items, actions, state.order)],
  },
  graph: {
    size: 24,
    unit: "Facts",
    arrange: aroundHubs,
    draw: (items) => [drawGraph(items, actions, byId("view"))],
  },
};

function refresh() {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, byId(name).value]));
  const found = select(facts, { ...filters, node: state.node });
  state.items = VIEWS[state.tab].arrange(found);
  byId("count").textContent = `${number(found.length)} of ${number(facts.length)} facts`;
  byId("threshold").textContent = Number(filters.confidence).toFixed(2);
  byId("focus").hidden = !state.node;
  byId("focus").textContent = state.node ? `${shorten(state.node.label)} ×` : "";
  for (const tab in VIEWS) byId(`tab-${tab}`).setAttribute("aria-selected", tab === state.tab);
  showPage(0);
}

function showPage(page) {
  const { size, unit, draw } = VIEWS[state.tab];
  const first = page * size;
  const items = state.items.slice(first, first + size);
  const nothing = html("p", { class: "hint" }, facts.length ? "No fact passes the filters." : "No tuples found.");
  state.page = page;
  byId("view").replaceChildren(...(items.length ? draw(items) : [nothing]));
  byId("view").scrollTop = 0;
  byId("range").textContent = items.length
    ? `${unit} ${number(first + 1)}–${number(first + items.length)} of ${number(state.items.length)}`
    : "";
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + size >= state.items.length;
  markChosen();
}

function markChosen() {
  for (const element of document.querySelectorAll("[data-fact]")) {
    element.classList.toggle("chosen", element.dataset.fact === state.chosen?.id);
  }
}

function start() {
  const found = (name) => [...new Set(facts.flatMap((fact) => fact[name]))].sort();
  const kinds = found("kinds");
  byId("kind").append(...kinds.map((kind) => new Option(kind)));
  byId("status").append(...found("status").map((word) => new Option(word)));
  byId("legend").append(...[...FIELD_LABELS, ...kinds].map((label) => mark(label, label)));
  byId("evidence").append(html("p", { class: "hint" }, "Choose a fact to see its evidence."));
  const on = (id, handle, type = "click") => byId(id).addEventListener(type, handle);
  on("filters", refresh, "input");
  on("focus", () => actions.focus(null));
  on("previous", () => showPage(state.page - 1));
  on("next", () => showPage(state.page + 1));
  on("clear", () => {
    for (const name of FILTERS) byId(name).value = name === "confidence" ? 0 : "";
    actions.focus(null);
  });
  for (const tab in VIEWS) {
    on(`tab-${tab}`, () => {
      state.tab = tab;
      refresh();
    });
  }
  refresh();
}

start();
