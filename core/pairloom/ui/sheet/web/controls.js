/**
 * Clicks, fields and keys. An element says what it does in its attributes: `data-event` is posted,
 * `data-view` and `data-step` change what is shown, `data-go` leads to another page and `data-do`
 * names an action of the page's script. `data-sets` puts a field's value in the view, and
 * `data-adds`, `data-drops` and `data-toggles` change a list there. `data-keys` lists the keys that
 * press it, and `data-row-key` the one that does while its row is current.
 */

const TYPING_MS = 200;
const FIELDS = "input:not([type=checkbox]), select, textarea";

/** @typedef {import("./sheet.js").Sheet} Sheet */

/** @param {Sheet} sheet @param {HTMLInputElement} control */
function activate(sheet, control) {
  const { dataset, value } = control;
  const { view } = sheet.outbox;
  const list = dataset.adds ?? dataset.drops ?? dataset.toggles;
  if (dataset.do) sheet.script[dataset.do](control);
  if (dataset.submits) sheet.script.submit(dataset.submits);
  if (dataset.event) sheet.post(JSON.parse(dataset.event));
  if (dataset.view) sheet.show(JSON.parse(dataset.view));
  if (dataset.step) sheet.show({ page: (view.page ?? 0) + Number(dataset.step) });
  if (dataset.go) sheet.leave(JSON.parse(dataset.go));
  if (list) {
    const others = (view[list] ?? []).filter((each) => each !== value);
    sheet.show({ [list]: dataset.adds || control.checked ? [...others, value] : others, page: 0 });
  }
}

/** Return the rows that a click is meant for: with Shift, every one since the last click. */
function clicked(sheet, row, run) {
  const rows = [...row.parentElement.children];
  const from = run ? rows.findIndex((each) => each.dataset.row === sheet.anchor) : -1;
  const ends = [from < 0 ? rows.indexOf(row) : from, rows.indexOf(row)].sort((a, b) => a - b);
  sheet.anchor = row.dataset.row;
  return rows.slice(ends[0], ends[1] + 1);
}

/** Return the row next to this one on screen, or the first if there is no current row. */
function neighbour(root, row, key) {
  if (!row) return root.querySelector("[data-row]");
  const rows = [...root.querySelectorAll("[data-row]")];
  const across = [...row.parentElement.children].filter((each) => each.offsetTop === row.offsetTop).length;
  return rows[rows.indexOf(row) + { arrowleft: -1, arrowright: 1, arrowup: -across, arrowdown: across }[key]];
}

/** Act on a key, and tell whether it meant anything here. @param {Sheet} sheet @param {KeyboardEvent} event */
function press(sheet, event) {
  const { root } = sheet;
  const { target } = event;
  const key = event.key.toLowerCase();
  if (target.closest("[role=dialog]")) return false;
  if (target.matches(FIELDS)) {
    if (!root.contains(target) || !["enter", "escape"].includes(key)) return false;
    if (key === "enter" && target.matches("select")) return false;
    target.blur();
    if (key === "enter" && target.dataset.field) sheet.script.submit(target.dataset.field);
    return true;
  }
  if (key === "enter" && target.matches("button, a, summary")) return false;
  const row = target.closest("[data-row]");
  if (key.startsWith("arrow")) {
    neighbour(root, row, key)?.querySelector(".tick").focus();
    return true;
  }
  const command = event.ctrlKey || event.metaKey;
  const chord = `${command ? "ctrl+" : ""}${event.shiftKey && /^[a-z]$/.test(key) ? "shift+" : ""}${key}`;
  const control =
    row?.querySelector(`[data-row-key="${CSS.escape(chord)}"]`) ??
    root.querySelector(`[data-keys~="${CSS.escape(chord)}"]`);
  if (!control || (!row?.contains(control) && !control.checkVisibility())) return false;
  if (control.matches("input")) {
    control.focus();
    control.select();
  } else if (!event.repeat) {
    control.click();
  }
  return true;
}

/** @param {Sheet} sheet @param {AbortSignal} signal */
export function wireControls(sheet, signal) {
  const { root, parts } = sheet;
  const everywhere = (type, listener) => window.addEventListener(type, listener, { capture: true, signal });
  let typing;

  root.addEventListener("click", ({ target, detail, shiftKey }) => {
    const [control, row] = [target.closest("button, [type=checkbox]:not(.tick)"), target.closest("[data-row]")];
    if (control?.dataset.to) sheet.script.sendTo(clicked(sheet, row, shiftKey), Number(control.dataset.to));
    else if (control) activate(sheet, control);
    else if (row) sheet.script.tick(clicked(sheet, row, shiftKey), !sheet.script.ticked()(row));
    else return;
    if (row) row.querySelector(".tick").focus({ preventScroll: true });
    else if (detail) control.blur(); // so that a later Enter does not press it again
    sheet.paint();
  });
  root.addEventListener("change", (/** @type {UIEvent} */ { target }) => {
    if (!target.matches("select[data-adds]") || !target.value) return;
    activate(sheet, target);
    target.value = "";
  });
  root.addEventListener("input", ({ target }) => {
    const { sets, field } = target.dataset;
    if (field) sheet.script.typed?.(field, target.value);
    if (sets) {
      const number = Number.isFinite(target.valueAsNumber) ? target.valueAsNumber : null;
      sheet.changeView({ [sets]: target.type === "number" ? number : target.value, page: 0 });
      clearTimeout(typing);
      typing = setTimeout(() => sheet.send(), TYPING_MS);
    }
    if (field || sets) sheet.paint();
  });

  root.addEventListener("pointerdown", ({ target }) => (parts.pressed = target.closest("select") ? null : target));
  for (const type of ["pointerup", "pointercancel"]) {
    everywhere(type, () => {
      parts.pressed = null;
      setTimeout(() => sheet.redraw());
    });
  }
  everywhere("resize", () => sheet.redraw());
  everywhere("pointermove", () => sheet.wake());
  everywhere("keydown", (event) => {
    sheet.wake();
    if (!root.isConnected || !event.key || event.altKey || event.isComposing || !press(sheet, event)) return;
    event.preventDefault();
    event.stopImmediatePropagation(); // Streamlit has single-key shortcuts of its own
  });
  // Leaving for another page waits for the last clicks to be saved.
  everywhere("click", (event) => {
    const link = event.target.closest?.("[data-testid=stPageLink] a");
    if (!link || !root.isConnected || !sheet.outbox.events.length || sheet.reply?.stuck) return;
    event.preventDefault();
    event.stopPropagation();
    sheet.heldLink = link;
  });
}
