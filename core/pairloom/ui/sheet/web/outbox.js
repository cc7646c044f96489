/**
 * What the browser keeps for one page of one project, in session storage so as to outlive a reload.
 * Streamlit holds only a component's latest value, so every message carries all unsaved events.
 */
export class Outbox {
  /** @param {string} key @param {string} data The version of the data, which row numbers refer to. */
  constructor(key, data) {
    const saved = JSON.parse(sessionStorage.getItem(key) ?? "{}");
    this.key = key;
    /** @type {Record<string, any>[]} */
    this.events = saved.events ?? [];
    /** What Python is asked to show. */
    this.view = saved.view ?? {};
    /** Marks and typed text that are not yet an edit. */
    this.draft = saved.draft ?? {};
    this.data = saved.data;
    this.turnTo(data);
  }

  /** @param {string} data */
  turnTo(data) {
    if (data !== this.data) Object.assign(this, { data, view: {}, draft: {} });
  }

  /** @param {Record<string, any>} event */
  post(event) {
    const uid = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.events.push(structuredClone({ ...event, uid, data: this.data }));
  }

  /**
   * Drop the events that Python has dealt with, and return those of them that it saved.
   * @param {Record<string, boolean>} saved
   */
  acknowledge(saved) {
    const done = this.events.filter(({ uid }) => saved[uid]);
    this.events = this.events.filter(({ uid }) => !(uid in saved));
    return done;
  }

  save() {
    const { events, view, draft, data } = this;
    sessionStorage.setItem(this.key, JSON.stringify({ events, view, draft, data }));
  }
}
