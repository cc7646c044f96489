import { Camera } from "./camera.js";
import { EDGE, drawLive, drawStill, midpoint } from "./overlay.js";
import { PointLayer } from "./points.js";

const PICK_RADIUS = 16;

/** The map itself: three stacked canvases, and what lies under the mouse. */
export class Stage {
  arrays = {};
  header = null;
  /** The positions on screen, which may be older than `arrays.xy`, and their version. */
  xy = null;
  layout = null;
  /** Paint codes switched off in the legend. */
  hidden = new Set();
  /** The first row of a pair in the making. */
  first = null;
  hover = null;
  cursor = null;
  lasso = null;
  #frame = 0;
  #pictures = new Map();

  /** @param {HTMLElement} element @param {import("./mailbox.js").Mailbox} mailbox */
  constructor(element, mailbox) {
    this.element = element;
    this.mailbox = mailbox;
    this.look = mailbox.look;
    Object.assign(element, { stage: this }); // lets browser tests find where a row is drawn
    this.camera = new Camera(this.look.pose);
    this.canvases = [...element.querySelectorAll("canvas")];
    this.points = new PointLayer(this.canvases[0]);
    new ResizeObserver(() => this.drawSoon()).observe(element);
  }

  get keys() {
    return this.header.keys;
  }

  /** Whether a click on a point is one end of a pair. */
  get linking() {
    return this.look.mode === "must" || this.look.mode === "cannot";
  }

  get fading() {
    return this.arrays.selected.length > 0;
  }

  /** Points shrink as there are more of them, and grow as the view closes in. */
  get radius() {
    const room = Math.sqrt((this.camera.width * this.camera.height) / this.arrays.paint.length);
    const natural = 0.72 * room ** 0.47 * this.look.pose.zoom ** 0.33;
    return Math.min(Math.max(natural, 0.7), 6.5) * this.look.size;
  }

  /** Put the newest positions on screen. */
  adoptLayout() {
    this.xy = this.arrays.xy;
    this.layout = this.mailbox.have.xy;
    this.camera.enclose(this.xy);
  }

  /** @param {number} row @returns {[number, number]} */
  locate(row) {
    const { sx, sy, tx, ty } = this.camera.transform;
    return [this.xy[2 * row] * sx + tx, this.xy[2 * row + 1] * sy + ty];
  }

  /** Pan, or if that is not enough zoom out, so that the rows can be seen. */
  reveal(rows) {
    const { camera } = this;
    const allShown = () => rows.every((row) => camera.shows(this.locate(row), 24));
    if (allShown()) return;
    const [x, y] = midpoint(this.locate(rows[0]), this.locate(rows.at(-1)));
    camera.pan(camera.width / 2 - x, camera.height / 2 - y);
    if (!allShown()) camera.home();
    this.drawSoon();
  }

  /** Return the distance to the nearest visible point, and all the rows at that very spot. */
  rowsNear([x, y]) {
    const { sx, sy, tx, ty } = this.camera.transform;
    const { xy, hidden, arrays } = this;
    let [least, rows] = [PICK_RADIUS ** 2, []];
    for (let row = 0; row < arrays.paint.length; row++) {
      const dx = xy[2 * row] * sx + tx - x;
      const dy = xy[2 * row + 1] * sy + ty - y;
      const gap = dx * dx + dy * dy;
      if (gap > least || hidden.has(arrays.paint[row])) continue;
      if (gap < least) rows = [];
      least = gap;
      rows.push(row);
    }
    return { rows, distance: rows.length ? Math.sqrt(least) : Infinity };
  }

  /** Return the pair whose line passes nearest, and whether it was hit on its badge. */
  edgeNear([x, y]) {
    const edges = this.look.hidePairs ? [] : this.arrays.edges;
    let best = null;
    for (let i = 0; i < edges.length; i += 3) {
      const [from, to] = [this.locate(edges[i]), this.locate(edges[i + 1])];
      const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
      const along = ((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy);
      const distance = Math.hypot(from[0] + along * dx - x, from[1] + along * dy - y);
      const length = Math.hypot(dx, dy);
      const onBadge = !(edges[i + 2] & EDGE.faint) && length >= 30 && Math.abs(along - 0.5) * length < 7;
      const rank = distance - (onBadge ? 7 : 0);
      if (along > 0 && along < 1 && distance < 7 && rank <= (best?.rank ?? Infinity)) {
        best = { a: edges[i], b: edges[i + 1], same: Boolean(edges[i + 2] & EDGE.same), onBadge, rank };
      }
    }
    return best;
  }

  /** Return the image at a data URL. The names are drawn again once it has loaded. */
  picture(source) {
    if (this.#pictures.size > 200) this.#pictures.clear();
    if (!this.#pictures.has(source)) {
      const onload = () => drawStill(this.canvases[1].getContext("2d"), this);
      this.#pictures.set(source, Object.assign(new Image(), { onload, src: source }));
    }
    return this.#pictures.get(source);
  }

  drawSoon() {
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (!this.xy || !this.element.clientWidth) return;
    this.#measure();
    this.points.draw(this);
    drawStill(this.canvases[1].getContext("2d"), this);
    this.drawLive();
    this.element.dataset.zoom = this.look.pose.zoom.toFixed(3);
  }

  drawLive() {
    if (!this.theme) return;
    const links = this.mailbox.outbox.filter((event) => event.type === "link");
    const pending = links.map(({ a, b, same }) => [a, b, same ? EDGE.same : 0]);
    drawLive(this.canvases[2].getContext("2d"), this, pending);
  }

  savePicture() {
    const picture = /** @type {HTMLCanvasElement} */ (this.canvases[0].cloneNode());
    for (const layer of this.canvases.slice(0, 2)) picture.getContext("2d").drawImage(layer, 0, 0);
    const link = { href: picture.toDataURL("image/png"), download: "pairloom-map.png" };
    Object.assign(document.createElement("a"), link).click();
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = this.element;
    Object.assign(this.camera, { width, height });
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    for (const canvas of this.canvases) {
      if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    }
    const style = getComputedStyle(this.element);
    const names = ["background", "ink", "accent", "must", "cannot", "waiting"];
    const colours = names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
    this.theme = { ...Object.fromEntries(colours), font: style.fontFamily };
  }
}
