import { midpoint } from "./overlay.js";

const DRAG_THRESHOLD = 5;

/** Turns the mouse or fingers on the map into picks, lassos, pans and zooms. */
export class Pointer {
  /** The rows under the mouse, which share one spot, and which of them is on offer. */
  stack = [];
  turn = 0;
  lastActive = -Infinity;
  press = null;
  /** Where each finger that is down was last. Two of them pinch. */
  #fingers = new Map();

  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.stage = bench.stage;
    this.surface = this.stage.canvases.at(-1);
    const on = (type, handler) =>
      this.surface.addEventListener(
        type,
        (event) => {
          const box = this.surface.getBoundingClientRect();
          this.lastActive = performance.now();
          handler.call(this, [event.clientX - box.left, event.clientY - box.top], event);
        },
        { passive: false },
      );
    on("pointerdown", this.#down);
    on("pointermove", this.#move);
    on("pointerup", this.#up);
    on("pointerleave", this.#leave);
    on("pointercancel", this.#leave);
    on("wheel", this.#wheel);
  }

  /** Offer the next of the rows that share the spot under the mouse. */
  nextInStack() {
    this.turn = (this.turn + 1) % Math.max(this.stack.length, 1);
    this.bench.hoverOver(this.stack[this.turn] ?? null);
  }

  #down(at, event) {
    if (event.button !== 0) return;
    this.surface.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") this.#fingers.set(event.pointerId, at);
    if (this.#fingers.size > 1) {
      this.press = this.stage.lasso = null;
      return;
    }
    this.press = { at, lassoing: event.shiftKey || this.stage.look.mode === "select", dragged: false };
  }

  #move(at, { pointerId }) {
    const { press, stage } = this;
    if (this.#fingers.has(pointerId)) {
      if (this.#fingers.size === 2) this.#pinch(pointerId, at);
      this.#fingers.set(pointerId, at);
      if (!press) return;
    }
    stage.cursor = at;
    if (!press) return this.#aim(at);
    const [dx, dy] = [at[0] - press.at[0], at[1] - press.at[1]];
    if (Math.hypot(dx, dy) < (press.dragged && !press.lassoing ? 1 : DRAG_THRESHOLD)) return;
    if (press.lassoing) {
      (stage.lasso ??= [press.at]).push(at);
    } else {
      stage.camera.pan(dx, dy);
      stage.drawSoon();
    }
    Object.assign(press, { at, dragged: true });
    this.bench.hoverOver(null);
  }

  /** The map stays under both fingers: it is zoomed about their middle, and follows that. */
  #pinch(moving, to) {
    const from = this.#fingers.get(moving);
    const [, still] = [...this.#fingers].find(([finger]) => finger !== moving);
    const span = ([x, y]) => Math.max(Math.hypot(x - still[0], y - still[1]), 1);
    this.stage.camera.zoomBy(span(to) / span(from), ...midpoint(from, still));
    this.stage.camera.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
    this.stage.drawSoon();
  }

  #up(at, { pointerId }) {
    this.#fingers.delete(pointerId);
    const { press, stage, bench } = this;
    const { lasso } = stage;
    this.press = stage.lasso = null;
    if (lasso?.length > 2) {
      const polygon = lasso.map((corner) => stage.camera.toMap(...corner));
      const { colourBy, before } = bench.mailbox.view;
      bench.focusOn({ kind: "lasso", polygon, layout: stage.layout, hidden: [...stage.hidden], colourBy, before });
    } else if (press && (!press.dragged || lasso)) {
      this.#click(press.at);
    } else {
      bench.mailbox.save();
    }
  }

  #click(at) {
    const { stage, bench } = this;
    const distance = this.#aim(at);
    const edge = stage.first === null ? stage.edgeNear(at) : null;
    const overPoint = distance <= stage.radius + 1 && stage.look.mode !== "select";
    if (edge && (edge.onBadge ? !overPoint : !this.stack.length)) {
      bench.focusOn({ kind: "pair", a: edge.a, b: edge.b, same: edge.same });
    } else if (this.stack.length) {
      if (this.stack[this.turn] === stage.first) this.nextInStack();
      bench.pick(this.stack[this.turn]);
    } else if (stage.first === null) {
      bench.focusOn(null); // a near miss on the second point keeps the first
    }
  }

  #aim(at) {
    const { rows, distance } = this.stage.rowsNear(at);
    if (rows[0] !== this.stack[0] || rows.length !== this.stack.length) this.turn = 0;
    this.stack = rows;
    this.surface.style.cursor = rows.length ? "pointer" : "";
    this.bench.hoverOver(rows[this.turn] ?? null);
    return distance;
  }

  #leave(at, { pointerId }) {
    this.#fingers.delete(pointerId);
    this.press = this.stage.lasso = this.stage.cursor = null;
    this.stack = [];
    this.bench.hoverOver(null);
  }

  #wheel(at, event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    this.stage.camera.zoomBy(Math.exp(-0.002 * Math.max(-400, Math.min(pixels, 400))), ...at);
    this.stage.drawSoon();
    this.bench.hoverOver(null);
    this.bench.mailbox.save();
  }
}
