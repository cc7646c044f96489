/**
 * Leaving the page would cancel the run that saves a name just typed, so a link waits for it.
 * The server empties or removes a card's box once it has the name.
 */
const LINK = "a[data-testid=stPageLink-NavLink]";
const BOXES = '.st-key-cards [class*="st-key-name-"] input';
const PATIENCE_MS = 15000;

/** @returns {boolean} */
const unsaved = () => [...document.querySelectorAll(BOXES)].some((box) => box.value);

/** @param {MouseEvent} event */
async function holdLink(event) {
  const link = event.target.closest?.(LINK);
  if (!link || !event.isTrusted || !unsaved()) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  /** @type {HTMLElement} */ (document.activeElement)?.blur();
  const deadline = Date.now() + PATIENCE_MS;
  while (unsaved() && deadline > Date.now()) await new Promise((wake) => setTimeout(wake, 50));
  [...document.querySelectorAll(LINK)].find((each) => each.href === link.href)?.click();
}

if (!window.pairloomTypedNames) {
  window.pairloomTypedNames = true;
  window.addEventListener("click", holdLink, { capture: true });
}
