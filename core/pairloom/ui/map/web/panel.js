import { isNameField, listMatches } from "./namefield.js";

const READING_MS = 700; // a key pressed sooner after an unexpected question was meant for the last

/** The panel beside the map. It changes under nobody's hands, and takes one answer a question. */
export class Panel {
  /** The header whose panel is on screen. */
  #shown = null;
  #answered = false;
  #readableAt = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  get #nameField() {
    return this.element.querySelector(".name-field input");
  }

  /** Tell whether an answer may be given now: to a question that is showing, and has been seen. */
  takeAnswer() {
    if (this.#answered || performance.now() < this.#readableAt) return false;
    this.#setAnswered(true);
    return true;
  }

  /**
   * Python escapes all text in its HTML. An unchanged panel is left alone, to keep its scroll.
   * @param {Record<string, any>} header @param {boolean} answerPending @param {boolean | "ask"} expected
   * Whether the visitor brought the change about; "ask" if by choosing the kind of question.
   */
  show(header, answerPending, expected) {
    const next = this.#answered && !answerPending;
    const waiting = answerPending && header.asks && this.#shown?.asks;
    // Replacing a button while it is held down would swallow its click.
    if (waiting || this.element.matches(":active") || (!next && this.#inUse())) return;
    const before = this.#shown;
    const typed = isNameField(document.activeElement) ? this.#nameField.value : null;
    this.#shown = header;
    this.#setAnswered(answerPending);
    if (before?.panel !== header.panel) this.element.innerHTML = header.panel;
    if (!header.asks) return;

    const field = this.#nameField;
    const swapped = before?.asks && String(before.question) !== String(header.question);
    if ((swapped && !expected && !next) || (typed && !field)) this.#readableAt = performance.now() + READING_MS;
    if (field && (next || !before || typed !== null || (swapped && expected === "ask"))) {
      field.focus({ preventScroll: true });
      if (typed) field.value = typed;
      listMatches(field, header.names);
    }
  }

  /** @param {boolean} answered */
  #setAnswered(answered) {
    this.#answered = answered;
    this.element.ariaBusy = String(answered);
  }

  /** Whether someone is typing here, or choosing from a menu. */
  #inUse() {
    const focused = document.activeElement;
    if (!this.element.contains(focused)) return false;
    if (isNameField(focused)) return this.#nameField.value !== "";
    return focused.matches("input, .choice *");
  }
}
