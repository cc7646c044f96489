import { wireControls } from "./controls.js";
import { Marks } from "./marks.js";
import { Outbox } from "./outbox.js";
import { Parts } from "./parts.js";
import { RowSelection } from "./selection.js";

/** How soon others' edits are seen: the longer nobody has touched the page, the later. */
const POLL_MS = { least: 2000, most: 30000, perIdleMs: 1 / 20 };

/**
 * What Review and Rows each do in their own way. A `data-do` may name any further method.
 * @typedef {object} Script
 * @property {() => (row: HTMLElement) => boolean} ticked
 * @property {(rows: HTMLElement[], on: boolean) => void} tick
 * @property {(field: string) => void} submit
 * @property {(event: any) => void} saved
 * @property {() => void} paint
 * @property {(rows: HTMLElement[], cluster: number) => void} [sendTo]
 * @property {(field: string, text: string) => void} [typed]
 * @property {(event: any) => object} [viewAfter]
 */

/** Holds one page together: its parts, its outbox and its script. */
export class Sheet {
  root = document.createElement("div");
  parts = new Parts(this.root);
  /** @type {(mail: object) => void} */
  deliver = () => {};
  /** The last reply that was drawn. */
  reply = null;
  /** The row last clicked, and a link to follow once the outbox is empty. */
  anchor = null;
  heldLink = null;
  #lifetime = new AbortController();
  /** Rises with each change of view, so that a late reply to an earlier one is known. */
  #serial = Date.now();
  #followed = null;
  #leaving = null;
  #active = Date.now();
  #sent = 0;
  #timer;

  constructor({ page, project, data }) {
    this.project = project;
    this.root.className = `sheet ${page}-sheet`;
    this.root.dataset.testid = page;
    this.outbox = new Outbox(`pairloom:${page}:${project}`, data);
    /** @type {Script} */
    this.script = page === "review" ? new Marks(this) : new RowSelection(this);
    wireControls(this, this.#lifetime.signal);
  }

  close() {
    this.#lifetime.abort();
    this.root.remove();
  }

  /** @param {string} selector */
  find(selector) {
    return this.root.querySelector(selector);
  }

  /** Show a message from Python. */
  receive(reply) {
    const { outbox } = this;
    outbox.turnTo(reply.data);
    const [whole, linked] = [this.parts.take(reply), reply.link && reply.link !== this.#followed];
    const current = reply.serial === this.#serial;
    for (const event of whole ? outbox.acknowledge(reply.saved) : []) this.script.saved(event);
    if (linked) this.#followed = reply.link;
    if (linked || (current && !reply.busy && !outbox.events.length)) outbox.view = structuredClone(reply.view);
    const unheard = reply.serial === null && !linked && Object.keys(outbox.view).length > 0;
    if (whole && !unheard) {
      const moved = String(reply.facts.list) !== String(this.reply?.facts.list);
      this.reply = reply;
      this.redraw();
      if (moved) this.find(".rows").scrollTop = 0;
      if (moved) this.find("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    if (!whole || linked || reply.busy) this.send();
    if (this.heldLink && (!outbox.events.length || reply.stuck)) {
      this.heldLink.click();
      this.heldLink = null;
    }
  }

  /** Post an event, and perhaps change the view with it. */
  post(event, view = {}) {
    this.outbox.post(event);
    this.show({ ...this.script.viewAfter?.(event), ...view });
  }

  show(changes) {
    this.changeView(changes);
    this.send();
  }

  changeView(changes) {
    Object.assign(this.outbox.view, changes);
    this.#serial += 1;
  }

  /** @param {{page: string, query?: object}} link */
  leave(link) {
    this.#leaving = link;
    this.send();
  }

  send() {
    if (!this.root.isConnected) return;
    const { events, view, data } = this.outbox;
    const { project, parts } = this;
    const about = { project, data, serial: this.#serial, followed: this.#followed, leaving: this.#leaving };
    this.#sent = Date.now();
    this.outbox.save();
    this.deliver(structuredClone({ ...about, events, view, have: parts.have, stamp: performance.now() }));
    this.#poll();
  }

  /** Someone is at the page, so catch up if polling had slowed down. */
  wake() {
    this.#active = Date.now();
    if (this.#active - this.#sent > 2 * POLL_MS.least) this.send();
  }

  redraw() {
    if (!this.reply || !this.root.isConnected) return;
    const top = this.root.getBoundingClientRect().top + this.root.closest("[data-testid=stMain]").scrollTop;
    this.root.style.setProperty("--top", `${Math.ceil(top)}px`); // the top bar wraps, and may have a notice
    this.parts.draw();
    this.paint();
  }

  /** Put what only the browser knows onto what Python drew. */
  paint() {
    const { root, reply, outbox } = this;
    for (const field of root.querySelectorAll("[data-sets]:not(:focus)")) {
      field.value = outbox.view[field.dataset.sets] ?? "";
    }
    for (const box of root.querySelectorAll("[data-toggles]")) {
      box.checked = outbox.view[box.dataset.toggles]?.includes(box.value);
    }
    const isTicked = this.script.ticked();
    root.querySelectorAll("[data-row]").forEach((row, place) => {
      const ticked = isTicked(row);
      Object.assign(row.querySelector(".tick"), { checked: ticked, tabIndex: place ? -1 : 0 });
      row.classList.toggle("ticked", ticked);
    });
    this.script.paint();
    this.find(".status").textContent = reply.status;
    this.find(".status").classList.toggle("trouble", reply.trouble);
    root.ariaBusy = String(reply.busy || outbox.events.length > 0 || reply.serial !== this.#serial);
    outbox.save();
  }

  #poll() {
    const wait = this.outbox.events.length ? 0 : (Date.now() - this.#active) * POLL_MS.perIdleMs;
    const again = () => (document.hidden && !this.outbox.events.length ? this.#poll() : this.send());
    clearTimeout(this.#timer);
    this.#timer = setTimeout(again, Math.min(Math.max(wait, POLL_MS.least), POLL_MS.most));
  }
}

/** @type {Sheet | null} */
let current = null;

/** Streamlit calls this on every message, and with a new parent after each page change. */
export default function render({ data, parentElement, setStateValue }) {
  const fresh = !parentElement.contains(current?.root ?? null) || current.project !== data.project;
  if (fresh) {
    current?.close();
    current = new Sheet(data);
    parentElement.append(current.root);
  }
  current.deliver = (mail) => setStateValue("mail", mail);
  current.receive(data);
  if (fresh) current.send();
}
