/**
 * The Rows page's script. Python holds the selection, which the map shares; the browser paints it
 * with the clicks that are still on their way.
 */
const FILTER_KEY = /^(words|filtered|(values|low|high|text):.*)$/s;
const KEEPS_SELECTION = ["undo", "redo", "label-from"];

export class RowSelection {
  /** @param {import("./sheet.js").Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
  }

  get #shown() {
    return [...this.sheet.root.querySelectorAll("[data-row]")];
  }

  /** Return the selected rows that the browser knows of, and how many more there are. */
  #selection() {
    const { selected, count, matching } = this.sheet.reply.facts;
    let [rows, unlisted] = [new Set(selected), count - selected.length];
    for (const event of this.sheet.outbox.events) {
      if (event.type === "select") {
        for (const row of event.rows) rows[event.on ? "add" : "delete"](row);
      } else if (event.type === "select-all") {
        rows = new Set(this.#shown.map((row) => Number(row.dataset.row)));
        unlisted = matching - rows.size;
      } else if (!KEEPS_SELECTION.includes(event.type)) {
        [rows, unlisted] = [new Set(), 0];
      }
    }
    return { rows, unlisted };
  }

  /** Return the test of whether a row is selected. @returns {(row: HTMLElement) => boolean} */
  ticked() {
    const { rows } = this.#selection();
    return (row) => rows.has(Number(row.dataset.row));
  }

  /** @param {HTMLElement[]} rows @param {boolean} on */
  tick(rows, on) {
    this.sheet.post({ type: "select", rows: rows.map((row) => Number(row.dataset.row)), on });
  }

  selectPage({ checked }) {
    this.tick(this.#shown, checked);
  }

  selectAll() {
    this.sheet.post({ type: "select-all", view: this.sheet.reply.view });
  }

  selectNone() {
    this.sheet.post({ type: "select-none" });
  }

  likeSelected() {
    const { rows, unlisted } = this.#selection();
    this.sheet.changeView({ like: unlisted ? this.sheet.reply.facts.examples : [...rows], sort: "" });
    this.clearFilters();
  }

  clearFilters() {
    const { outbox } = this.sheet;
    outbox.view = Object.fromEntries(Object.entries(outbox.view).filter(([key]) => !FILTER_KEY.test(key)));
    this.sheet.show({ page: 0 });
  }

  /** Do something to the selection, with the value of the field of that name if there is one. */
  submit(type) {
    const field = this.sheet.find(`[data-field=${type}]`);
    const { rows, unlisted } = this.#selection();
    if (field && !field.value.trim()) return field.focus();
    this.sheet.post({ type, value: field?.value, rows: unlisted ? null : [...rows] });
    this.sheet.paint();
  }

  saved({ type, value }) {
    const field = this.sheet.find(`[data-field=${type}]`);
    if (field && field.value === value) field.value = "";
  }

  paint() {
    const { sheet } = this;
    const { rows, unlisted } = this.#selection();
    const count = rows.size + unlisted;
    sheet.find(".tally").textContent = `${count.toLocaleString("en")} selected`;
    sheet.find(".actions").disabled = !count;
    sheet.find("[data-submits=restore]").hidden = !sheet.reply.facts.aside;
    const everything = sheet.find("[data-do=selectPage]");
    if (everything) everything.checked = this.#shown.every((row) => rows.has(Number(row.dataset.row)));
    this.#stickPinned();
  }

  /** Each pinned column stays in view, to the right of those before it. */
  #stickPinned() {
    const table = this.sheet.find("table");
    if (!table || table.dataset.stuck) return;
    const titles = [...table.querySelectorAll("th:has([data-drops])")];
    let left = table.rows[0].cells[0].offsetWidth;
    for (const [column, width] of titles.map((title) => [title.cellIndex, title.offsetWidth])) {
      for (const { cells } of table.rows) {
        cells[column].style.left = `${left}px`;
        cells[column].classList.add("pinned");
      }
      left += width;
    }
    table.dataset.stuck = "true";
  }
}
