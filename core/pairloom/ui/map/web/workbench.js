import { wireControls } from "./controls.js";
import { wireKeys } from "./keys.js";
import { Mailbox } from "./mailbox.js";
import { Panel } from "./panel.js";
import { Pointer } from "./pointer.js";
import { Stage } from "./stage.js";

const POLL_MS = 2000; // how soon others' edits are seen; each poll costs 2 kB of Streamlit's own
const EAGER_POLL_MS = 500; // while UMAP is at work
const HOVER_MS = 70;
const SEARCH_MS = 160;
const QUIET_MS = 2000; // how long the mouse must rest before the finished map replaces the draft
const NOTICE_MS = 2500;
const TOO_SOON = "Not counted: that came before you could see the next question.";
const WATCHING = "Nothing was changed. Choose “Your turn” first.";

const isAnswer = ({ type }) => type === "answer";

/** Holds the map, toolbar and panel of one project together. It outlives page changes. */
export class Workbench {
  header = null;
  /** How to go to another page, once the outbox is empty. */
  #leaving = null;
  /** Whether the next change of panel is the visitor's doing: "ask" if they chose its kind. @type {boolean | "ask"} */
  #expected = false;
  #swapWanted = false;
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
    this.panel = new Panel(this.part("panel"));
    wireControls(this, this.#lifetime.signal);
    wireKeys(this, this.#lifetime.signal);
    // The panel does not change while it is in use, so it may have some catching up to do.
    for (const type of ["click", "focusout"]) root.addEventListener(type, () => setTimeout(() => this.#showPanel()));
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
    if ("stale" in header) {
      if (header.stale) mailbox.send();
      this.#poll();
      return;
    }
    const newRows = mailbox.view.data !== header.data;
    if (newRows) {
      Object.assign(mailbox.view, { data: header.data, focus: null, kept: null, watch: null });
      stage.first = stage.hover = mailbox.hover = null;
    }
    mailbox.acknowledge(header);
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
    if (this.#leaving && (!mailbox.outbox.length || header.stuck)) this.#go();
    if (header.advance !== null) this.#later("watch", header.advance.wait, () => this.#advance(header.advance));
    this.#poll();
  }

  /** A click on a row: the first or the second end of a pair. */
  pick(row, { fromList = false } = {}) {
    const { stage, mailbox } = this;
    const { first } = stage;
    if (mailbox.view.watch !== null) return;
    if (fromList) stage.reveal([row]);
    if (first === null || !stage.linking) {
      this.focusOn({ kind: "row", row }, stage.linking ? row : null);
      return;
    }
    if (first !== row) this.post({ type: "link", a: first, b: row, same: mailbox.look.mode === "must" });
    this.focusOn(null);
  }

  /** Queue an edit, and tell whether it may be made now. If not, the visitor is told why. */
  post(event) {
    const watching = this.mailbox.view.watch !== null;
    if (watching || (isAnswer(event) && !this.panel.takeAnswer())) {
      this.#notify(watching ? WATCHING : TOO_SOON);
      return false;
    }
    this.mailbox.post(event);
    this.mailbox.view.before = false;
    this.#expected ||= true;
    return true;
  }

  /** @param {() => void} go Called once the last clicks are saved. */
  leave(go) {
    this.#leaving = go;
    if (!this.mailbox.outbox.length) this.#go();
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
    if ("ask" in changes) this.#expected = "ask";
    if ("watch" in changes) {
      this.mailbox.view.redrawAt = null;
      this.#swapWanted = changes.watch !== this.mailbox.view.watch;
    }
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

  /** The visitor has asked for another map, so it need not wait for a pause. */
  swapOnReply() {
    this.#swapWanted = true;
  }

  swapLayout() {
    this.stage.adoptLayout();
    this.stage.camera.home();
    this.stage.element.animate({ opacity: [0.2, 1] }, 450);
    this.lookChanged();
  }

  lookChanged() {
    if (!this.stage.linking) this.stage.first = null;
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
    if (this.#swapWanted && stage.layout !== mailbox.have.xy) this.swapLayout();
    this.#showPanel();
    if (mailbox.isQuiet) this.#swapWanted = false;
    for (const [name, html] of Object.entries(header.html)) this.#fill(name, html);
    for (const [selector, properties] of Object.entries(header.controls)) {
      const control = this.root.querySelector(selector);
      if (control !== document.activeElement || !("value" in properties)) Object.assign(control, properties);
    }
    if (otherPair && answered && header.question) stage.reveal(header.question);
    this.#draw();
    this.#showLook();
    this.#showHover();
    const { revision, pairs, question } = header;
    Object.assign(stage.element.dataset, { revision, pairs, question: question ?? "", pending: mailbox.outbox.length });
  }

  /** The points are drawn again only if they, or the theme, have changed. */
  #draw() {
    const { stage, header } = this;
    const { backgroundColor } = getComputedStyle(stage.element);
    const picture = JSON.stringify([header.versions, header.captions, backgroundColor]);
    if (picture === this.#drawn) stage.drawLive();
    else stage.draw();
    this.#drawn = picture;
  }

  #showPanel() {
    const { mailbox } = this;
    this.panel.show(this.header, mailbox.outbox.some(isAnswer), this.#expected);
    if (mailbox.isQuiet) this.#expected = false;
  }

  #notify(words) {
    this.part("refusal").textContent = words;
    this.#later("notice", NOTICE_MS, () => this.part("refusal").replaceChildren());
  }

  #go() {
    const go = this.#leaving;
    this.#leaving = null;
    go();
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
      else control.ariaPressed = String(JSON.parse(control.dataset.look).mode === look.mode);
    }
    for (const eye of root.querySelectorAll("[data-code]")) eye.ariaPressed = String(stage.hidden.has(Number(eye.dataset.code)));
    this.part("swap").hidden = stage.layout === (have.xy ?? null);
    stage.element.dataset.layout = stage.layout === have.xy ? this.header.layout : (stage.element.dataset.layout ?? "draft");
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
      if (!document.hidden && mailbox.isQuiet && !this.header.refining) mailbox.ping();
      else if (!document.hidden || mailbox.outbox.length) mailbox.send();
      this.#draw();
      this.#poll();
    });
  }

  #later(name, delay, action) {
    clearTimeout(this.#timers[name]);
    this.#timers[name] = setTimeout(action, delay);
  }
}
