// Places boxes so that linked ones lie close and none overlap. The same input gives the same picture.

const LAYOUT_STEPS = 260;
const BOX_GAP = 14;

/** Sets `x` and `y`, the centre, of each {width, height}. `aspect` is the shape to fill. */
function layOut(boxes, links, aspect) {
  boxes.forEach((box, index) => {
    const radius = 40 * Math.sqrt(index + 0.5);
    const angle = index * Math.PI * (3 - Math.sqrt(5));
    Object.assign(box, { x: radius * Math.cos(angle), y: radius * Math.sin(angle) });
  });
  for (let step = 0; step < LAYOUT_STEPS; step++) {
    const heat = 1 - step / LAYOUT_STEPS;
    for (const box of boxes) Object.assign(box, { dx: (-0.03 * box.x) / aspect, dy: -0.03 * box.y * aspect });
    eachPair(boxes, (a, b) => {
      const x = a.x - b.x, y = a.y - b.y;
      push(a, b, x, y, 170 / (x * x + y * y + 50));
    });
    for (const [a, b] of links) push(a, b, a.x - b.x, a.y - b.y, -0.2);
    for (const box of boxes) {
      const scale = Math.min(1, (60 * heat) / (Math.hypot(box.dx, box.dy) || 1));
      box.x += box.dx * scale;
      box.y += box.dy * scale;
    }
    // Boxes may pass through one another while the picture untangles.
    if (heat < 0.4) separate(boxes);
  }
  for (let step = 0; step < LAYOUT_STEPS && separate(boxes); step++);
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
