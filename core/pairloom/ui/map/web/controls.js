/**
 * Buttons, fields and keys. An element says what it does in its attributes:
 * `data-event` is posted to Python, `data-view` changes what Python is asked to show, `data-look`
 * changes the drawing, and `data-do` names one of the actions below. A field's value goes under the
 * key in `data-field`. `data-keys` lists the keys that press the element.
 */

const PAN_STEP = 60;
const ARROWS = { arrowleft: [1, 0], arrowright: [-1, 0], arrowup: [0, 1], arrowdown: [0, -1] };

const ACTIONS = {
  zoomIn: ({ stage }) => stage.camera.zoomBy(1.5),
  zoomOut: ({ stage }) => stage.camera.zoomBy(1 / 1.5),
  home: ({ stage }) => stage.camera.home(),
  picture: ({ stage }) => stage.savePicture(),
  swap: (bench) => bench.swapLayout(),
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

function activate(bench, element) {
  const { dataset } = element;
  const read = (json) => ({ ...JSON.parse(json), ...(dataset.field && { [dataset.field]: valueOf(element) }) });
  if (dataset.event) bench.post(read(dataset.event));
  if (dataset.view) bench.changeView(dataset.event ? JSON.parse(dataset.view) : read(dataset.view));
  if (dataset.look) Object.assign(bench.mailbox.look, read(dataset.look));
  if (dataset.do) ACTIONS[dataset.do](bench, element);
  if (dataset.event || dataset.view) bench.mailbox.send();
  else bench.lookChanged();
}

/** @param {import("./workbench.js").Workbench} bench @param {AbortSignal} signal */
export function wireControls(bench, signal) {
  const { root } = bench;
  root.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("button");
    if (button) activate(bench, button);
    if (button && detail) button.blur(); // so that a later space or Enter does not press it again
    if (!target.closest("details") || button) root.querySelector(".settings").open = false;
  });
  root.addEventListener("change", ({ target }) => {
    if (target.type === "search") return;
    activate(bench, target);
    target.blur();
  });
  root.addEventListener("input", ({ target }) => {
    if (target.type === "search" || target.type === "range") activate(bench, target);
  });

  const onKey = (event) => {
    if (!root.isConnected || event.altKey) return;
    const typing = event.target.matches?.("input:not([type=checkbox]), textarea, select");
    if (typing && !root.contains(event.target)) return;
    const key = event.key.toLowerCase();
    const command = event.ctrlKey || event.metaKey;
    const chord = `${command ? "ctrl+" : ""}${event.shiftKey && /^[a-z]$/.test(key) ? "shift+" : ""}${key}`;
    const target = [...root.querySelectorAll("[data-keys]")].find(
      (element) => element.dataset.keys.split(" ").includes(chord),
    );
    if (key === "escape") {
      if (event.target.matches?.(".cluster-name")) event.target.value = event.target.defaultValue;
      event.target.blur?.();
      bench.dismiss();
    } else if (typing) {
      if (key === "enter" && event.target.type === "search") event.target.blur();
      return;
    } else if (target) {
      if (target.type === "search") target.select();
      else if (!event.repeat) target.click();
    } else if (chord in ARROWS) {
      bench.stage.camera.pan(...ARROWS[chord].map((step) => step * PAN_STEP));
      bench.lookChanged();
    } else if (key === " " && bench.pointer.stack.length > 1) {
      bench.pointer.nextInStack();
    } else {
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation(); // Streamlit has single-key shortcuts of its own
  };
  window.addEventListener("keydown", onKey, { capture: true, signal });

  // Leaving for another page waits for the last clicks to be saved.
  const holdLink = (event) => {
    const link = event.target.closest?.(".st-key-top-bar a");
    if (!link || !root.isConnected || !bench.mailbox.outbox.length || bench.header.stuck) return;
    event.preventDefault();
    event.stopPropagation();
    bench.leaving = link;
  };
  window.addEventListener("click", holdLink, { capture: true, signal });
}
