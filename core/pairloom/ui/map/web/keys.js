import { activate, submitName } from "./controls.js";
import { chosenName, isNameField, listMatches, moveHighlight } from "./namefield.js";

const PAN_STEP = 60;
const ARROWS = { arrowleft: [1, 0], arrowright: [-1, 0], arrowup: [0, 1], arrowdown: [0, -1] };

function chordOf(event) {
  const key = event.key.toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  return `${command ? "ctrl+" : ""}${event.shiftKey && /^[a-z]$/.test(key) ? "shift+" : ""}${key}`;
}

/** Press the control that has this key, if any. The panel's come before the map's. */
function pressControl(event, ...places) {
  const controls = places.flatMap((place) => [...place.querySelectorAll("[data-keys]")]);
  const control = controls.find(({ dataset }) => dataset.keys.split(" ").includes(chordOf(event)));
  if (control?.matches("input:not([type=checkbox])")) {
    control.focus();
    control.select();
  } else if (!event.repeat) {
    control?.click();
  }
  return Boolean(control);
}

/** Until something is typed, the keys of the question and of undo work from within the field. */
function onNameKey(bench, event) {
  const field = event.target;
  if (event.key === "Enter") {
    if (!event.repeat) submitName(bench, field, chosenName(field, event.shiftKey));
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    moveHighlight(field, event.key === "ArrowDown" ? 1 : -1);
  } else {
    const command = event.ctrlKey || event.metaKey;
    const keyed = command ? bench.root : /^[\d?+]$/.test(event.key) && bench.panel.element;
    return !field.value && keyed && pressControl(event, keyed);
  }
  return true;
}

/** A closed menu changes with every arrow or letter. That only browses it, until Enter. */
function onMenuKey(bench, event) {
  const menu = event.target;
  if (event.key === "Enter" && menu.matches(".browsing[data-event]")) {
    activate(bench, menu);
    menu.blur();
    return true;
  }
  if (event.key !== "Tab") menu.classList.toggle("browsing", !["Enter", " "].includes(event.key));
  return false;
}

function onEscape(bench, { target }) {
  if (isNameField(target) && target.value) {
    target.value = "";
    listMatches(target, []);
    return true;
  }
  if (target.matches?.(".cluster-name")) target.value = target.defaultValue;
  target.blur?.();
  bench.dismiss();
  return true;
}

function onMapKey(bench, event) {
  const chord = chordOf(event);
  if (chord === "enter" && event.target.matches?.("button, a, summary")) return false;
  if (pressControl(event, bench.panel.element, bench.root)) return true;
  if (chord in ARROWS) {
    bench.stage.camera.pan(...ARROWS[chord].map((step) => step * PAN_STEP));
    bench.lookChanged();
    return true;
  }
  if (chord !== " " || bench.pointer.stack.length < 2) return false;
  bench.pointer.nextInStack();
  return true;
}

/** @returns {boolean} Whether the key was ours. */
function onKey(bench, event) {
  const { target } = event;
  const typing = target.matches?.("input:not([type=checkbox]), textarea, select");
  if (typing && !bench.root.contains(target)) return false;
  if (event.key === "Escape") return onEscape(bench, event);
  if (!typing) return onMapKey(bench, event);
  if (isNameField(target)) return onNameKey(bench, event);
  if (target.matches("select")) return onMenuKey(bench, event);
  if (event.key === "Enter") target.blur();
  return false;
}

/** @param {import("./workbench.js").Workbench} bench @param {AbortSignal} signal */
export function wireKeys(bench, signal) {
  const listener = (event) => {
    if (!bench.root.isConnected || event.altKey || event.isComposing || !onKey(bench, event)) return;
    event.preventDefault();
    event.stopImmediatePropagation(); // Streamlit has single-key shortcuts of its own
  };
  window.addEventListener("keydown", listener, { capture: true, signal });
}
