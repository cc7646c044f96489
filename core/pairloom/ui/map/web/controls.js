/**
 * Buttons, fields and keys. An element says what it does in its attributes:
 * `data-event` is posted to Python, `data-view` changes what Python is asked to show, `data-look`
 * changes the drawing, and `data-do` names one of the actions below. A field's value goes under the
 * key in `data-field`. `data-keys` lists the keys that press the element.
 */

import { isNameField, listMatches } from "./namefield.js";

const ACTIONS = {
  zoomIn: ({ stage }) => stage.camera.zoomBy(1.5),
  zoomOut: ({ stage }) => stage.camera.zoomBy(1 / 1.5),
  home: ({ stage }) => stage.camera.home(),
  picture: ({ stage }) => stage.savePicture(),
  swap: (bench) => bench.swapLayout(),
  swapSoon: (bench) => bench.swapOnReply(),
  leave: (bench, { dataset }) => bench.leave(() => bench.mailbox.follow(JSON.parse(dataset.link))),
  confirm: (bench, button) => activate(bench, button.previousElementSibling),
  close: (bench) => bench.dismiss(),
  search: (bench, input) => bench.search(input.value),
  pick: (bench, { dataset }) => bench.pick(Number(dataset.row), { fromList: true }),
  visit: (bench, { dataset }) => {
    bench.stage.first = null;
    bench.pick(Number(dataset.row), { fromList: true });
  },
  hide: ({ stage }, { dataset }) => {
    const code = Number(dataset.code);
    if (!stage.hidden.delete(code)) stage.hidden.add(code);
  },
};

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  return field.type === "range" ? Number(field.value) : field.value;
}

/** Do what an element's attributes say. Tell whether it was allowed. */
export function activate(bench, element, value = valueOf(element)) {
  const { dataset } = element;
  if (element.matches("select") && element.selectedOptions[0].disabled) return false;
  const read = (json) => ({ ...JSON.parse(json), ...(dataset.field && { [dataset.field]: value }) });
  if (dataset.event && !bench.post(read(dataset.event))) return false;
  if (dataset.view) bench.changeView(dataset.event ? JSON.parse(dataset.view) : read(dataset.view));
  if (dataset.look) Object.assign(bench.mailbox.look, read(dataset.look));
  if (dataset.do) ACTIONS[dataset.do](bench, element);
  if (dataset.event || dataset.view) bench.mailbox.send();
  else bench.lookChanged();
  return true;
}

/** @param {HTMLInputElement} field @param {string | undefined} name */
export function submitName(bench, field, name) {
  if (!name || !activate(bench, field, name)) return;
  field.value = "";
  listMatches(field, []);
  if (field.dataset.view) field.blur(); // the selection that it labels is let go of
}

/** @param {import("./workbench.js").Workbench} bench @param {AbortSignal} signal */
export function wireControls(bench, signal) {
  const { root } = bench;
  root.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("button");
    if (button) activate(bench, button);
    // So that a later space or Enter does not press it again.
    if (button && (detail || button.matches(".choice *"))) button.blur();
    if (!target.closest("details") || button) root.querySelector(".settings").open = false;
  });
  root.addEventListener("mousedown", (event) => {
    const { target } = event;
    if (target.matches("select")) target.classList.remove("browsing");
    const match = target.closest("[role=option]");
    if (!match) return;
    event.preventDefault(); // the field keeps the focus
    submitName(bench, match.parentElement.previousElementSibling, match.dataset.name);
  });
  root.addEventListener("change", (/** @type {UIEvent} */ { target }) => {
    if (target.type === "search" || isNameField(target) || target.matches(".browsing[data-event]")) return;
    activate(bench, target);
    if (target.matches(".browsing")) return;
    target.blur();
    // Its field takes the keys at once, or typing "S100A8" would answer "same".
    const asked = target.selectedOptions?.[0].dataset.asks;
    if (asked) Object.assign(bench.part(asked), { hidden: false }).focus();
  });
  root.addEventListener("input", ({ target }) => {
    if (isNameField(target)) listMatches(target, bench.header.names);
    if (target.type === "search" || target.type === "range") activate(bench, target);
  });

  // Leaving for another page waits for the last clicks to be saved.
  const holdLink = (event) => {
    const link = event.target.closest?.("a[data-testid=stPageLink-NavLink]");
    if (!link || !root.isConnected || !bench.mailbox.outbox.length || bench.header.stuck) return;
    event.preventDefault();
    event.stopPropagation();
    bench.leave(() => link.click());
  };
  window.addEventListener("click", holdLink, { capture: true, signal });
}
