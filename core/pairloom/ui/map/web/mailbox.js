const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * The line to Python. Streamlit keeps only a component's latest value, so every message carries
 * all the events not yet acknowledged. They are kept in session storage to outlive a reload.
 */
export class Mailbox {
  /** @type {(mail: object) => void} */
  deliver = () => {};
  /** Another page that Python is asked to switch to. */
  link = null;
  #sent = 0;
  #answered = 0;
  #pings = 0;

  constructor(project) {
    this.project = project;
    const saved = JSON.parse(sessionStorage.getItem(`pairloom:${project}`) ?? "{}");
    /** @type {Record<string, any>[]} */
    this.outbox = saved.outbox ?? [];
    /** What Python needs to know to fill the panel and colour the points. */
    this.view = { focus: null, kept: null, colourBy: "cluster", before: false, ...saved.view };
    this.view.watch = null;
    /** What only the browser cares about. */
    this.look = { pose: { zoom: 1, dx: 0, dy: 0 }, mode: "must", size: 1, ...saved.look };
    /** The version of each array that the browser holds. */
    this.have = {};
    this.hover = null;
  }

  post(event) {
    this.outbox.push({ ...event, uid: newId(), data: this.view.data });
  }

  /** Whether Python has replied to all that it was sent. */
  get isQuiet() {
    return this.#answered === this.#sent && !this.outbox.length;
  }

  acknowledge({ acknowledged, stamp }) {
    if (stamp?.[0] === performance.timeOrigin) this.#answered = stamp[1];
    if (!this.outbox.length) return;
    const done = new Set(acknowledged);
    this.outbox = this.outbox.filter((event) => !done.has(event.uid));
    this.save();
  }

  send() {
    const { project, outbox, view, have, hover, link } = this;
    this.save();
    const stamp = [performance.timeOrigin, ++this.#sent];
    this.deliver(structuredClone({ project, events: outbox, view, have, hover, link, stamp }));
  }

  /** Ask whether anything has changed, in as few bytes as may be. */
  ping() {
    this.deliver({ project: this.project, ping: ++this.#pings });
  }

  /** @param {{page: string, query: object}} link */
  follow(link) {
    this.link = { ...link, uid: newId() };
    this.send();
  }

  save() {
    const { outbox, view, look } = this;
    sessionStorage.setItem(`pairloom:${this.project}`, JSON.stringify({ outbox, view, look }));
  }
}

const ARRAY_TYPES = { float32: Float32Array, int32: Int32Array, uint16: Uint16Array, uint8: Uint8Array };

/**
 * Split Python's message: a header length, a JSON header, then the arrays that the browser lacks.
 * @param {Uint8Array} bytes
 */
export function unpack(bytes) {
  let offset = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, offset)));
  const arrays = {};
  for (const [name, type, length] of header.arrays) {
    arrays[name] = new ARRAY_TYPES[type](new Uint8Array(bytes.subarray(offset, offset + length)).buffer);
    offset += length;
  }
  return { header, arrays };
}
