/** The pieces of HTML that Python draws, with all text escaped. Only changed ones are replaced. */
export class Parts {
  /** The version of each part that the browser holds. @type {Record<string, string>} */
  have = {};
  #html = new Map();
  #drawn = new WeakMap();
  /** Replacing what the mouse is pressing would swallow its click. @type {Element | null} */
  pressed = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  /** Keep what a reply brings, and tell whether that makes the page whole. */
  take({ versions, parts }) {
    for (const [name, version] of versions) {
      if (name in parts) {
        this.have[name] = version;
        this.#html.set(name, parts[name]);
      }
    }
    return versions.every(([name, version]) => this.have[name] === version);
  }

  draw() {
    for (const name of ["page", ...this.#html.keys()]) {
      const place = name === "page" ? this.root : this.root.querySelector(`[data-part="${name}"]`);
      if (this.#drawn.get(place) === this.have[name] || place.contains(this.pressed)) continue;
      this.#drawn.set(place, this.have[name]);
      replace(place, this.#html.get(name));
    }
  }
}

/** Return what tells a control from the others, in this drawing and the next. */
function identity(control) {
  const { sets, toggles } = control.dataset;
  const row = control.closest("[data-row]")?.dataset.row;
  return String([row, control.tagName, sets ?? toggles ?? control.textContent, toggles && control.value]);
}

/** Fill an element anew, keeping the focus, a field being typed in, a choice made and scrolling. */
function replace(place, html) {
  const focused = place.contains(document.activeElement) && place !== document.activeElement;
  const [control, { value }] = [/** @type {HTMLElement} */ (document.activeElement), place];
  const known = focused && identity(control);
  const lists = () => [...place.querySelectorAll("[role=group]")];
  const scrolled = new Map(lists().map((list) => [list.ariaLabel, list.lastElementChild.scrollTop]));
  place.innerHTML = html;
  for (const list of lists()) list.lastElementChild.scrollTop = scrolled.get(list.ariaLabel) ?? 0;
  if (place.matches("select")) place.value = [...place.options].some((each) => each.value === value) ? value : "";
  const heir = focused && [...place.querySelectorAll("input, button")].find((each) => identity(each) === known);
  if (heir && control.dataset.sets) heir.replaceWith(control);
  if (heir) (control.dataset.sets ? control : heir).focus({ preventScroll: true });
}
