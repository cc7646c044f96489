/**
 * The second click of a double click lands on whatever the first one brought up, such as the next
 * question or the next line's button, so it is dropped. Steppers are meant to be clicked quickly.
 */
const STEPPERS = [
  ".undo",
  ".redo",
  ".count",
  ".zoom",
  ".eye",
  ".pager",
  ".st-key-undo",
  ".st-key-redo",
  "[data-testid=stNumberInput]",
  "[data-testid=stPagination]",
].join();

if (!window.pairloomSingleClicks) {
  window.pairloomSingleClicks = true;
  const dropRepeat = (event) => {
    const button = event.target.closest?.("button");
    if (event.detail < 2 || !button || button.closest(STEPPERS)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  window.addEventListener("click", dropRepeat, { capture: true });
}
