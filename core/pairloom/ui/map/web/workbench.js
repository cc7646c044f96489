import { wireControls } from "./controls.js";
import { Mailbox, unpack } from "./mailbox.js";
import { Pointer } from "./pointer.js";
import { Stage } from "./stage.js";

const POLL_MS = 1500; // how soon others' edits are seen
const EAGER_POLL_MS = 500; // while UMAP is at work
const HOVER_MS = 70;
const SEARCH_MS = 160;
const QUIET_MS = 2000; // how long the mouse must rest before the finished map replaces the draft

/** Holds the map, toolbar and panel of one project together. It outlives page changes. */
export class Workbench {
  header = null;
  /** A link to follow once the outbox is empty. */
  leaving = null;
  #html = new Map();
  #timers = {};
  #drawn = null;
  #lifetime = new AbortController();

  /** @param {HTMLElement} root */
  constructor(root, project) {
    this.root = root;
    this.mailbox = new Mailbox(project);
    this.stage = new Stage(this.part("stage"), this.mailbox);
    this.pointer = new Pointer(this);
    wireControls(this, this.#lifetime.signal);
    root.addEventListener("click", () => setTimeout(() => this.#fill("panel", this.header.html.panel)));
    this.#showLook();
  }

  close() {
    this.#lifetime.abort();
    this.root.remove();
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  /** Show a message from Python. */
  receive({ header, arrays }) {
    const { mailbox, stage } = this;
    const newRows = mailbox.view.data !== header.data;
    if (newRows) {
      Object.assign(mailbox.view, { data: header.data, focus: null, kept: null, watch: null });
      stage.first = stage.hover = mailbox.hover = null;
    }
    mailbox.acknowledge(header.acknowledged);
    for (const name in arrays) [stage.arrays[name], mailbox.have[name]] = [arrays[name], header.versions[name]];
    const lacking = Object.keys(header.versions).some((name) => mailbox.have[name] !== header.versions[name]);
    const unheard = !header.heard || newRows;
    if (!lacking) this.#show(header);
    if (header.jump && header.jump.uid !== mailbox.look.jumped && !lacking) {
      mailbox.look.jumped = header.jump.uid;
      stage.reveal(header.jump.rows);
      this.focusOn(header.jump.focus);
    } else if (lacking || unheard) {
      mailbox.send();
    }
    if (this.leaving && (!mailbox.outbox.length || header.stuck)) {
      this.leaving.click();
      this.leaving = null;
    }
    if (header.advance !== null) this.#later("watch", header.advance.wait, () => this.#advance(header.advance));
    this.#poll();
  }

  /** A click on a row: the first or the second end of a pair. */
  pick(row, { fromList = false } = {}) {
    const { stage, mailbox } = this;
    const { first } = stage;
    if (mailbox.view.watch !== null) return;
    if (fromList) stage.reveal([row]);
    if (first === null || mailbox.look.mode === "select") {
      this.focusOn({ kind: "row", row }, mailbox.look.mode === "select" ? null : row);
      return;
    }
    if (first !== row) this.post({ type: "link", a: first, b: row, same: mailbox.look.mode === "must" });
    this.focusOn(null);
  }

  post(event) {
    // A second press before the next question appears would answer one that nobody has seen.
    const answering = ({ type }) => type === "answer";
    const stale = String([event.a, event.b]) !== String(this.header.question);
    if (answering(event) && (stale || this.mailbox.outbox.some(answering))) return;
    this.mailbox.post(event);
    this.mailbox.view.before = false;
  }

  focusOn(focus, first = null) {
    this.changeView({ focus });
    this.stage.first = first;
    this.#showLook();
    this.stage.drawLive();
    this.mailbox.send();
  }

  changeView(changes) {
    if ("colourBy" in changes) this.stage.hidden.clear();
    if ("focus" in changes) {
      this.stage.first = null;
      clearTimeout(this.#timers.search);
      if (changes.focus?.kind !== "search") this.part("search").value = "";
    }
    Object.assign(this.mailbox.view, changes);
  }

  dismiss() {
    this.changeView({ kept: null, watch: null, paused: false });
    this.focusOn(null);
  }

  search(text) {
    const focus = text.trim() ? { kind: "search", text } : null;
    this.#later("search", SEARCH_MS, () => this.focusOn(focus, this.stage.first));
  }

  hoverOver(row) {
    const { stage, mailbox } = this;
    if (row !== stage.hover) {
      stage.hover = row;
      this.#later("hover", HOVER_MS, () => {
        mailbox.hover = stage.hover;
        if (stage.hover !== null) mailbox.send();
      });
    }
    this.#showHover();
    stage.drawLive();
  }

  swapLayout() {
    this.stage.adoptLayout();
    this.stage.camera.home();
    this.stage.element.animate({ opacity: [0.2, 1] }, 450);
    this.lookChanged();
  }

  lookChanged() {
    if (this.mailbox.look.mode === "select") this.stage.first = null;
    this.mailbox.save();
    this.#showLook();
    this.stage.drawSoon();
  }

  #show(header) {
    const { stage, mailbox } = this;
    const otherRows = this.header?.data !== header.data;
    const otherPair = String(this.header?.question) !== String(header.question);
    const answered = this.header?.question && header.answered;
    this.header = stage.header = header;
    if (otherRows) stage.adoptLayout();
    for (const [name, html] of Object.entries(header.html)) this.#fill(name, html);
    for (const [selector, properties] of Object.entries(header.controls)) {
      const control = this.root.querySelector(selector);
      if (control !== document.activeElement || !("value" in properties)) Object.assign(control, properties);
    }
    if (otherPair && answered && header.question) stage.reveal(header.question);
    const { backgroundColor } = getComputedStyle(stage.element);
    const picture = JSON.stringify([header.versions, header.captions, backgroundColor]);
    if (picture === this.#drawn) stage.drawLive();
    else stage.draw();
    this.#drawn = picture;
    this.#showLook();
    this.#showHover();
    const { revision, pairs, question } = header;
    Object.assign(stage.element.dataset, { revision, pairs, question: question ?? "", pending: mailbox.outbox.length });
  }

  /** Python escapes all text in its HTML. Unchanged parts are left alone, to keep scroll and focus. */
  #fill(name, html) {
    // Replacing a button while it is held down would swallow its click.
    if (this.#html.get(name) === html || this.part(name).matches(":active")) return;
    this.#html.set(name, html);
    this.part(name).innerHTML = html;
  }

  #showLook() {
    const { stage, root } = this;
    const { look, have } = this.mailbox;
    root.dataset.mode = look.mode;
    root.dataset.step = stage.first === null ? "first" : "second";
    for (const control of root.querySelectorAll("[data-look]")) {
      const { field } = control.dataset;
      if (field) control[control.type === "checkbox" ? "checked" : "value"] = look[field] ?? false;
      else control.ariaPressed = JSON.parse(control.dataset.look).mode === look.mode;
    }
    for (const eye of root.querySelectorAll("[data-code]")) eye.ariaPressed = stage.hidden.has(Number(eye.dataset.code));
    this.part("swap").hidden = stage.layout === (have.xy ?? null);
    stage.element.dataset.layout = this.header?.final && stage.layout === have.xy ? "final" : "draft";
  }

  #showHover() {
    const { stage, header, pointer } = this;
    const card = this.part("hover");
    card.hidden = stage.hover === null || header.hover !== stage.hover;
    if (card.hidden) return;
    const { stack, turn } = pointer;
    const shared = `${turn + 1} of ${stack.length.toLocaleString("en")} rows at this spot. Space shows the next.`;
    this.part("hover-stack").textContent = stack.length > 1 ? shared : "";
    const [x, y] = stage.locate(stage.hover);
    const fits = x + 22 + card.offsetWidth < stage.camera.width;
    card.style.left = `${fits ? x + 18 : x - 18 - card.offsetWidth}px`;
    card.style.top = `${Math.max(6, Math.min(y + 14, stage.camera.height - card.offsetHeight - 6))}px`;
  }

  #advance({ from }) {
    if (this.mailbox.view.watch !== from || !this.root.isConnected) return;
    this.mailbox.view.watch += 1;
    this.mailbox.send();
  }

  #poll() {
    const { stage, mailbox, pointer } = this;
    const lassoed = [mailbox.view.focus, mailbox.view.kept].some((focus) => focus?.kind === "lasso");
    const busy = stage.first !== null || pointer.press || lassoed;
    const quiet = performance.now() - pointer.lastActive > QUIET_MS;
    if (stage.xy && stage.layout !== mailbox.have.xy && !busy && quiet && stage.camera.isHome) this.swapLayout();
    this.#later("poll", this.header?.refining ? EAGER_POLL_MS : POLL_MS, () => {
      if (!this.root.isConnected) return;
      if (!document.hidden || mailbox.outbox.length) mailbox.send();
      this.#poll();
    });
  }

  #later(name, delay, action) {
    clearTimeout(this.#timers[name]);
    this.#timers[name] = setTimeout(action, delay);
  }
}

/** @type {Workbench | null} */
let current = null;

/** Streamlit calls this on every message, and with a new parent after each page change. */
export default function render({ data, parentElement, setStateValue }) {
  const message = unpack(data);
  const { project } = message.header;
  if (current?.mailbox.project !== project) {
    current?.close();
    const root = parentElement.querySelector("template").content.firstElementChild;
    current = new Workbench(document.importNode(root, true), project);
  }
  if (!parentElement.contains(current.root)) parentElement.append(current.root);
  current.mailbox.deliver = (mail) => setStateValue("mail", mail);
  current.receive(message);
}
