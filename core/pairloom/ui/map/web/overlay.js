/** Draws everything above the points: pairs, names, rings and the lasso. */

/** The bits of an edge's third number. */
export const EDGE = { same: 1, faint: 2, waiting: 4 };
const MOST_BADGES = 150;
const PICTURE_SIZE = 22;
const MANY_NAMES = 24;
const NAME_GAP = 22; // kept between many names, so that the points still show

function strokeLine(context, from, to) {
  context.beginPath();
  context.moveTo(...from);
  context.lineTo(...to);
  context.stroke();
}

/** @param {CanvasRenderingContext2D} context @param {number[]} centre @param {number} radius */
function disc(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

export function midpoint(from, to) {
  return [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
}

/** A must-link is solid and marked "="; a cannot-link is dashed and marked with a cross. */
function penFor(context, theme, flags, width) {
  const colour = flags & EDGE.same ? theme.must : theme.cannot;
  context.strokeStyle = context.fillStyle = flags & EDGE.waiting ? theme.waiting : colour;
  context.lineWidth = width;
  context.setLineDash(flags & EDGE.same ? [] : [6, 5]);
}

function drawEdge(context, theme, from, to, flags, bold = false) {
  penFor(context, theme, flags, bold ? 3.5 : 1.6);
  strokeLine(context, from, to);
  context.setLineDash([]);
  context.lineWidth = 1.6;
  for (const end of [from, to]) {
    disc(context, end, 5.5);
    context.stroke();
  }
  if (Math.hypot(from[0] - to[0], from[1] - to[1]) < 30) return;
  const [x, y] = midpoint(from, to);
  disc(context, [x, y], bold ? 9 : 7);
  context.fill();
  context.strokeStyle = theme.background;
  const slant = flags & EDGE.same ? 0 : 2.6;
  for (const side of [-1, 1]) {
    const lift = slant ? 0 : 1.8 * side;
    strokeLine(context, [x - 2.8, y + lift - slant * side], [x + 2.8, y + lift + slant * side]);
  }
}

/**
 * The latest pairs are drawn in full; older ones, and those a gesture made, as faint threads.
 * @param {CanvasRenderingContext2D} context @param {import("./stage.js").Stage} stage
 */
function drawEdges(context, stage) {
  const { edges } = stage.arrays;
  const full = [];
  const threads = [new Path2D(), new Path2D()];
  for (let i = edges.length - 3; i >= 0; i -= 3) {
    const [from, to, flags] = [stage.locate(edges[i]), stage.locate(edges[i + 1]), edges[i + 2]];
    if (!(flags & EDGE.faint) && full.length < MOST_BADGES) {
      full.push([from, to, flags]);
    } else {
      threads[flags & EDGE.same].moveTo(...from);
      threads[flags & EDGE.same].lineTo(...to);
    }
  }
  context.globalAlpha = Math.max(0.05, Math.min(0.4, 4 / Math.sqrt(edges.length + 1)));
  threads.forEach((path, flags) => {
    penFor(context, stage.theme, flags, 1 / devicePixelRatio);
    if (edges.length > 1500) context.setLineDash([]);
    context.stroke(path);
  });
  full.reverse().forEach((edge, index) => {
    context.globalAlpha = index >= full.length - 8 || edge[2] & EDGE.waiting ? 1 : 0.3;
    drawEdge(context, stage.theme, ...edge);
  });
  context.globalAlpha = 1;
}

/** Names sit just above a central row of their cluster. One that would crowd another waits for a zoom. */
function drawNames(context, stage) {
  const { theme, arrays } = stage;
  const taken = [];
  const gap = stage.header.captions.length > MANY_NAMES ? NAME_GAP : 0;
  context.font = `600 12.5px ${theme.font}`;
  context.setLineDash([]);
  context.lineWidth = 1.5;
  for (const { row, text, picture } of stage.header.captions) {
    const [centre, below] = stage.locate(row);
    const [side, reach] = picture ? [PICTURE_SIZE, PICTURE_SIZE / 2 + 3] : [0, 9];
    const y = below - reach - 8;
    const half = Math.max((context.measureText(text).width + side) / 2 + 6, 9);
    if (!stage.camera.shows([centre, below])) continue;
    const x = Math.max(half + 2, Math.min(centre, stage.camera.width - half - 2));
    const crowded = taken.some(
      (box) => Math.abs(box.x - x) < box.half + half + gap && Math.abs(box.y - y) < 2 * reach + gap,
    );
    if (crowded || stage.hidden.has(arrays.paint[row])) continue;
    taken.push({ x, y, half });
    context.beginPath();
    context.roundRect(x - half, y - reach, 2 * half, 2 * reach, picture ? 6 : 9);
    Object.assign(context, { globalAlpha: 0.85, fillStyle: theme.background });
    context.fill();
    Object.assign(context, { globalAlpha: 1, fillStyle: theme.ink, strokeStyle: stage.keys[arrays.paint[row]].colour });
    context.stroke();
    context.fillText(text, x + (picture ? side / 2 + 1 : 0), y + 0.5);
    const image = picture && stage.picture(picture);
    if (image?.naturalWidth) context.drawImage(image, x - half + 3, y - side / 2, side, side);
  }
}

function drawRing(context, theme, at, letter) {
  context.setLineDash([]);
  for (const [colour, width] of [[theme.background, 5], [theme.accent, 2.5]]) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    disc(context, at, 9);
    context.stroke();
  }
  if (!letter) return;
  const tag = [at[0] + (letter === "A" ? -15 : 15), at[1] - 15];
  context.fillStyle = theme.accent;
  disc(context, tag, 9);
  context.fill();
  context.fillStyle = theme.background;
  context.font = `700 11px ${theme.font}`;
  context.fillText(letter, tag[0], tag[1] + 0.5);
}

function prepare(context, { camera }) {
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, camera.width, camera.height);
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
}

/** What changes only with the data or the camera. */
export function drawStill(context, stage) {
  prepare(context, stage);
  if (!stage.look.hidePairs) drawEdges(context, stage);
  if (!stage.look.hideNames) drawNames(context, stage);
}

/** What follows the mouse, and the pairs that are still on their way to Python. */
export function drawLive(context, stage, pending) {
  const { theme, header, first, hover, cursor, lasso } = stage;
  prepare(context, stage);
  const draw = ([a, b, flags], bold) => drawEdge(context, theme, stage.locate(a), stage.locate(b), flags, bold);
  header.emphasis.forEach((edge) => draw(edge, true));
  pending.forEach((edge) => draw(edge, false));
  if (header.question && first === null) {
    const ends = header.question.map((row) => stage.locate(row));
    Object.assign(context, { strokeStyle: theme.accent, lineWidth: 1.5 });
    context.setLineDash([2, 4]);
    strokeLine(context, ends[0], ends.at(-1));
    ends.forEach((end, index) => drawRing(context, theme, end, ends.length > 1 ? "AB"[index] : "?"));
  }
  if (first !== null && cursor) {
    penFor(context, theme, stage.look.mode === "must" ? EDGE.same : 0, 1.6);
    strokeLine(context, stage.locate(first), hover === null ? cursor : stage.locate(hover));
  }
  for (const row of [first ?? header.ringed, hover]) {
    if (row !== null) drawRing(context, theme, stage.locate(row));
  }
  if (lasso) {
    Object.assign(context, { strokeStyle: theme.accent, fillStyle: theme.accent, lineWidth: 1.5 });
    context.setLineDash([4, 3]);
    context.beginPath();
    lasso.forEach((corner) => context.lineTo(...corner));
    context.stroke();
    context.globalAlpha = 0.1;
    context.fill();
    context.globalAlpha = 1;
  }
}
