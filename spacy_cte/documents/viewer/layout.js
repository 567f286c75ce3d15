// Places boxes so that linked ones lie close and none overlap. The same input gives the same picture.

const LAYOUT_STEPS = 400;
const BOX_GAP = 14;
const MAX_STRETCH = 2.5;

/** Sets `x` and `y`, the centre, of each {width, height}, to fill an area of that size. */
function layOut(boxes, links, width, height) {
  boxes.forEach((box, index) => {
    const radius = 40 * Math.sqrt(index + 0.5);
    const angle = index * Math.PI * (3 - Math.sqrt(5));
    Object.assign(box, { x: radius * Math.cos(angle), y: radius * Math.sin(angle) });
  });
  for (let step = 0; step < LAYOUT_STEPS; step++) relax(boxes, links, 1 - step / LAYOUT_STEPS);
  stretch(boxes, "x", width);
  stretch(boxes, "y", height);
  for (let step = 0; step < LAYOUT_STEPS && separate(boxes); step++);
}

/** One step: all repel, links attract, and the pull to the centre grows once knots have opened. */
function relax(boxes, links, heat) {
  const pull = 0.07 * Math.min(1, 2 * (1 - heat));
  for (const box of boxes) Object.assign(box, { dx: -pull * box.x, dy: -pull * box.y });
  eachPair(boxes, (a, b) => {
    const x = a.x - b.x, y = a.y - b.y;
    const square = x * x + y * y + 50;
    push(a, b, x, y, (80 / square) * (1 + 4000 / square));
  });
  for (const [a, b] of links) push(a, b, a.x - b.x, a.y - b.y, -0.2);
  for (const box of boxes) {
    const scale = Math.min(1, (60 * heat) / (Math.hypot(box.dx, box.dy) || 1));
    box.x += box.dx * scale;
    box.y += box.dy * scale;
  }
}

function stretch(boxes, axis, length) {
  const places = boxes.map((box) => box[axis]);
  const factor = Math.min(MAX_STRETCH, length / (Math.max(...places) - Math.min(...places) || 1));
  for (const box of boxes) box[axis] *= factor;
}

function eachPair(boxes, visit) {
  for (let i = 0; i < boxes.length; i++) for (let j = 0; j < i; j++) visit(boxes[i], boxes[j]);
}

function push(a, b, x, y, strength) {
  a.dx += x * strength;
  a.dy += y * strength;
  b.dx -= x * strength;
  b.dy -= y * strength;
}

/** Moves overlapping boxes apart by the shorter way. True if any overlapped. */
function separate(boxes) {
  let hasMoved = false;
  eachPair(boxes, (a, b) => {
    const x = (a.width + b.width) / 2 + BOX_GAP - Math.abs(a.x - b.x);
    const y = (a.height + b.height) / 2 + BOX_GAP - Math.abs(a.y - b.y);
    if (x < 1 || y < 1) return;
    const axis = x < y ? "x" : "y";
    const shift = ((a[axis] < b[axis] ? -1 : 1) * Math.min(x, y)) / 2;
    a[axis] += shift;
    b[axis] -= shift;
    hasMoved = true;
  });
  return hasMoved;
}
