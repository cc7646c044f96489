/**
 * The Review page's script. Marks and a typed name stay in the browser, cluster by cluster, until
 * they are saved as one edit. A row's mark is OUT, or the number of the cluster that it is to go to.
 */
const OUT = "out";

export class Marks {
  /** @param {import("./sheet.js").Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    // Typing replaces a suggestion.
    sheet.root.addEventListener("focusin", ({ target }) => {
      if (target.matches(".is-suggested .naming input")) target.select();
    });
  }

  get #facts() {
    return this.sheet.reply.facts;
  }

  /** @returns {{leaving: Record<string, string | number>, joining: Record<string, number>, name?: string}} */
  get #draft() {
    return (this.sheet.outbox.draft[this.#facts.cluster] ??= { leaving: {}, joining: {} });
  }

  get #offered() {
    return [...this.sheet.root.querySelectorAll(".additions [data-row]")];
  }

  #field(name) {
    return this.sheet.find(`[data-field=${name}]`);
  }

  /** Return the test of whether a row is ticked. @returns {(row: HTMLElement) => boolean} */
  ticked() {
    const { leaving, joining } = this.#draft;
    return (row) => row.dataset.row in (row.closest(".additions") ? joining : leaving);
  }

  /** @param {HTMLElement[]} rows @param {boolean} on */
  tick(rows, on) {
    const { leaving, joining } = this.#draft;
    for (const row of rows) {
      const [marks, mark] = row.closest(".additions") ? [joining, this.#facts.cluster] : [leaving, OUT];
      if (on) marks[row.dataset.row] ??= mark;
      else delete marks[row.dataset.row];
    }
  }

  /** @param {HTMLElement[]} rows @param {number} cluster */
  sendTo(rows, cluster) {
    const { leaving } = this.#draft;
    if (rows.every(({ dataset }) => leaving[dataset.row] === cluster)) this.tick(rows, false);
    else for (const { dataset } of rows) leaving[dataset.row] = cluster;
  }

  tickAll() {
    this.tick(this.#offered, !this.#offered.every(this.ticked()));
  }

  clearMarks() {
    Object.assign(this.#draft, { leaving: {}, joining: {} });
  }

  typed(field, text) {
    if (field === "name") this.#draft.name = text;
  }

  submit(field) {
    const target = this.#field("target").value.trim();
    if (field === "name") this.signOff();
    else if (target) this.#save({ target });
  }

  signOff() {
    const name = this.#field("name").value.trim();
    if (name) this.#save({ name, lock: true }, { onward: true });
    else this.#field("name").focus();
  }

  saveMarks() {
    this.#save({});
  }

  later() {
    const { cluster } = this.#facts;
    const later = [...(this.sheet.outbox.view.later ?? []).filter((each) => each !== cluster), cluster];
    this.#save({ name: this.#draft.name?.trim() }, { cluster: null, later });
  }

  /** After any edit of the visitor's own, the rows are sorted afresh. */
  viewAfter({ type }) {
    return { round: Date.now(), back: type === "undo", page: 0, open: null };
  }

  /** Marks are let go only once they are saved, so a refusal loses none. */
  saved({ type, cluster, name, strangers, moves }) {
    const draft = this.sheet.outbox.draft[cluster];
    if (type !== "review" || !draft) return;
    for (const row of [...strangers, ...moves.map(([moved]) => moved)]) {
      delete draft.leaving[row];
      delete draft.joining[row];
    }
    if (name === draft.name?.trim()) delete draft.name;
    if (moves.some(([, to]) => to === this.#field("target")?.value.trim())) this.#field("target").value = "";
  }

  paint() {
    const { sheet } = this;
    const { cluster, name, suggestion, locked } = this.#facts;
    const draft = this.#draft;
    const field = this.#field("name");
    const editing = field.matches(":focus") && sheet.root.dataset.cluster === String(cluster);
    if (!editing) field.value = draft.name ?? (name || suggestion) ?? "";
    const text = field.value;
    field.placeholder = `Name cluster ${cluster + 1}  (N)`;
    for (const chip of sheet.root.querySelectorAll("[data-to]")) {
      chip.ariaPressed = draft.leaving[chip.closest("[data-row]").dataset.row] === Number(chip.dataset.to);
    }
    const [marked, joining] = [draft.leaving, draft.joining].map((marks) => Object.keys(marks).length);
    const taken = text.trim() !== name && [...field.list.options].some(({ value }) => value === text.trim());
    const changes = [marked && `${marked} out`, joining && `${joining} in`].filter(Boolean).join(", ");
    const verb = taken ? "Merge into that cluster" : locked ? "Done" : "Sign off";
    sheet.find("[data-do=signOff] .words").textContent = changes ? `${verb} · ${changes}` : verb;
    sheet.find(".tally").textContent = `${marked} marked`;
    const takeIn = sheet.find(".take-in");
    if (takeIn) [takeIn.disabled, takeIn.firstChild.textContent] = [!joining, `Take in ${joining || "the ticked"} now`];
    sheet.root.dataset.cluster = cluster ?? "";
    sheet.root.classList.toggle("has-marks", marked > 0);
    sheet.root.classList.toggle("is-suggested", draft.name === undefined && !name && Boolean(suggestion));
  }

  /** Post the marks. With a `target`, rows that are only marked go to that name. */
  #save({ name = "", lock = false, target = null }, view = {}) {
    const { sheet } = this;
    const { cluster } = this.#facts;
    const { leaving, joining } = this.#draft;
    const marks = Object.entries({ ...joining, ...leaving }).map(([row, to]) => [Number(row), to]);
    const strangers = marks.filter(([, to]) => to === OUT && !target).map(([row]) => row);
    const moves = marks.filter(([, to]) => to !== OUT || target).map(([row, to]) => [row, to === OUT ? target : to]);
    const event = { type: "review", cluster, name, lock, strangers, moves };
    const isSame = ({ uid, data, ...sent }) => JSON.stringify(sent) === JSON.stringify(event);
    if (sheet.outbox.events.some(isSame)) return;
    if (marks.length || name) sheet.post(event, view);
    else sheet.show(view);
    sheet.paint();
  }
}
