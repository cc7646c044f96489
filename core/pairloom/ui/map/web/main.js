import { unpack } from "./mailbox.js";
import { Workbench } from "./workbench.js";

const template = document.createElement("template");
template.innerHTML = await (await fetch(new URL("workbench.html", import.meta.url))).text();

/** @type {Workbench | null} */
let current = null;

/** Streamlit calls this on every message, and with a new parent after each page change. */
export default function render({ data, parentElement, setStateValue }) {
  const message = unpack(data);
  const project = message.header.project ?? current.mailbox.project;
  if (current?.mailbox.project !== project) {
    current?.close();
    current = new Workbench(document.importNode(template.content.querySelector(".bench"), true), project);
  }
  if (!parentElement.contains(current.root)) {
    parentElement.append(current.root);
    current.mailbox.link = null;
  }
  current.mailbox.deliver = (mail) => setStateValue("mail", mail);
  current.receive(message);
}
