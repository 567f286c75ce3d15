// The graph: a fact is a label on the arrow from its subject to its object.

const FACTS_A_TURN = 6; // of one node, before the next node has its turn
const MAX_LABEL = 26;
const ruler = document.createElement("canvas").getContext("2d");

const endsOf = (fact) => ["subject", "object"].map((label) => partOf(fact, label)?.node);

function shorten(text) {
  const characters = [...text];
  return characters.length > MAX_LABEL ? `${characters.slice(0, MAX_LABEL - 1).join("")}…` : text;
}

/** Facts around the best connected names come first, so that the first page is an overview. */
function aroundHubs(facts) {
  const hubs = new Map();
  for (const node of facts.flatMap(endsOf)) {
    if (!hubs.has(node)) hubs.set(node, { weight: 0, facts: [] });
    if (node) hubs.get(node).weight += isNamed(node) ? 1 : 0.01;
  }
  for (const fact of facts) {
    const [from, to] = endsOf(fact).map((node) => hubs.get(node));
    const [hub, other] = from.weight >= to.weight ? [from, to] : [to, from];
    hub.facts.push({ fact, weight: other.weight + fact.confidence / 100 });
  }
  const heaviest = (a, b) => b.weight - a.weight;
  return [...hubs.values()]
    .sort(heaviest)
    .flatMap((hub, rank) =>
      hub.facts.sort(heaviest).map(({ fact }, index) => {
        return { fact, turn: rank + 20 * Math.floor(index / FACTS_A_TURN) };
      }),
    )
    .sort((a, b) => a.turn - b.turn)
    .map(({ fact }) => fact);
}

function makeBox(lines, padding) {
  const widths = lines.map((line, index) => {
    ruler.font = `${index ? "11px" : "600 13px"} system-ui, sans-serif`;
    return ruler.measureText(line).width;
  });
  return { lines, width: Math.max(...widths) + 2 * padding, height: 14 * lines.length + padding };
}

/** The second line has whatever keeps the arrow from being a plain fact. */
function factBox(fact) {
  const places = fact.parts.filter((part) => part.label === "spatial").map((part) => part.text);
  const times = fact.parts.filter((part) => part.label === "temporal").map((part) => part.text);
  const limits = shorten([period(fact) || times, places].flat().join(", "));
  const notes = [...fact.status.filter((word) => word !== "asserted"), limits].filter(Boolean);
  return makeBox([shorten(partOf(fact, "relation").text), notes.join(", ")].filter(Boolean), 3);
}

function drawBox({ x, y, width, height, lines }, radius) {
  return [
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: radius }),
    lines.map((line, index) => svg("text", { x, y: y + 14 * (index - (lines.length - 1) / 2) }, line)),
  ];
}

/** Where the line from a box's centre towards another leaves the box. */
function rim(box, other) {
  const x = other.x - box.x, y = other.y - box.y;
  const share = Math.min((box.width / 2 + 1) / Math.abs(x), (box.height / 2 + 1) / Math.abs(y), 1);
  return `${box.x + x * share} ${box.y + y * share}`;
}

function drawGraph(facts, actions, frame) {
  const nodes = new Map();
  const nodeBox = (node) => {
    if (!nodes.has(node)) nodes.set(node, makeBox([shorten(node.label)], 10));
    return nodes.get(node);
  };
  const edges = facts.map((fact) => {
    const [from, to] = endsOf(fact).map((node) => node && nodeBox(node));
    return { fact, from, to, box: factBox(fact) };
  });
  const boxes = [...nodes.values(), ...edges.map((edge) => edge.box)];
  const links = edges.flatMap(({ from, to, box }) => [from, to].filter(Boolean).map((end) => [end, box]));
  layOut(boxes, links, Math.max(frame.clientWidth - 170, 700), Math.max(frame.clientHeight - 70, 460));

  const standing = ({ status, negated }) =>
    `${status[0] === "asserted" ? "" : "qualified"} ${negated ? "negated" : ""}`;
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, orient: "auto" };
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 9, markerHeight: 9 };
  const picture = svg(
    "svg",
    { "aria-label": "Graph of facts" },
    svg("marker", { ...arrow, ...size }, svg("path", { d: "M0 0L8 4L0 8z" })),
    edges.map(({ fact, from, to, box }) =>
      svg(
        "g",
        { class: standing(fact), "data-fact": fact.id },
        from && svg("path", { d: `M${rim(from, box)}L${rim(box, from)}` }),
        to && svg("path", { d: `M${rim(box, to)}L${rim(to, box)}`, "marker-end": "url(#arrow)" }),
      ),
    ),
    edges.map(({ fact, box }) =>
      svg(
        "g",
        { class: `fact ${standing(fact)}`, "data-fact": fact.id, ...choosable(() => actions.choose(fact)) },
        svg("title", {}, fact.parts.map((part) => part.text).join(" · ")),
        drawBox(box, 4),
      ),
    ),
    [...nodes].map(([node, box]) =>
      svg(
        "g",
        { class: `node ${isNamed(node) ? "named" : ""}`, ...choosable(() => actions.focus(node)) },
        svg("title", {}, node.label),
        drawBox(box, 12),
      ),
    ),
  );
  panAndZoom(picture, fit(boxes, frame));
  return picture;
}

/** The view that holds all boxes, and does not blow up a small graph. */
function fit(boxes, frame) {
  const extent = (axis, side, least) => {
    const low = Math.min(...boxes.map((box) => box[axis] - box[side] / 2));
    const high = Math.max(...boxes.map((box) => box[axis] + box[side] / 2));
    const length = Math.max(high - low + 32, least / 1.2);
    return [(low + high - length) / 2, length];
  };
  const [x, width] = extent("x", "width", frame.clientWidth);
  const [y, height] = extent("y", "height", frame.clientHeight);
  return { x, y, width, height };
}

function panAndZoom(picture, view) {
  const show = () => picture.setAttribute("viewBox", `${view.x} ${view.y} ${view.width} ${view.height}`);
  const pointermove = (event) => {
    if (!event.buttons) return;
    const scale = picture.getScreenCTM().a;
    view.x -= event.movementX / scale;
    view.y -= event.movementY / scale;
    show();
  };
  const wheel = (event) => {
    event.preventDefault();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    const factor = Math.min(Math.max(Math.exp(event.deltaY / 600), 150 / view.width), 8000 / view.width);
    view.x = at.x + (view.x - at.x) * factor;
    view.y = at.y + (view.y - at.y) * factor;
    view.width *= factor;
    view.height *= factor;
    show();
  };
  fill(picture, { pointermove, wheel }, []);
  show();
}
