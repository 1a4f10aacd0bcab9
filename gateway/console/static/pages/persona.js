// The documents that go into the agent's prompts.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { principalPicker } from "../lib/principals.js";
import { emptyState, pageHeader, remember, tabs, toast } from "../lib/ui.js";
import { drafts, keyOf } from "./persona/drafts.js";
import { ABOUT, editor } from "./persona/editor.js";

const NAMES = Object.keys(ABOUT);

export default async function ({ root, params, session, signal }) {
  let principal = params.get("principal") || session.principal;
  let current = NAMES.find((name) => name === params.get("document")) ?? NAMES[0];
  let { documents, max_bytes: maxBytes } = await api.get("/persona", { principal });
  let wanted;
  const marks = new Map(NAMES.map((name) => [name, h("span", { class: "unsaved" }, h("span", { class: "visually-hidden" }, " (unsaved)"))]));
  const picker = h("div", { class: "row" }, principalPicker("Whose document", choosePrincipal, { value: principal }));
  const pane = h("div", { class: "stack" });

  function markUnsaved() {
    for (const [name, mark] of marks) mark.hidden = !documents.some((each) => each.name === name && drafts.has(keyOf(each, principal)));
  }

  function show(name = current) {
    remember({ document: (current = name), principal });
    const document = documents.find((each) => each.name === name);
    const none = () => emptyState(`A group has no ${name}`, "Its turns get only the shared documents. Choose a person instead.", { icon: "people" });
    picker.hidden = Boolean(document?.shared);
    fill(pane, document ? editor(document, principal, maxBytes, markUnsaved) : none());
    markUnsaved();
  }

  async function choosePrincipal(name) {
    if (!(wanted = name)) return;
    const found = await api.get("/persona", { principal: name }).catch((error) => void toast(error.message, "bad"));
    if (!found || wanted !== name || signal.aborted) return;
    [principal, documents] = [name, found.documents];
    show();
  }

  if (signal.aborted) return;
  signal.addEventListener("abort", () => {
    const unsaved = [...drafts.keys()].join(", ");
    if (unsaved) toast(`Not saved yet: ${unsaved}. Your edits are kept under Persona until you close or reload this tab.`, "bad");
  });
  show();
  root.append(
    pageHeader("Persona", { description: "Who the agent is and how it works. A saved change holds from the next turn, on every replica." }),
    tabs(NAMES.map((name) => ({ id: name, label: [ABOUT[name].title, marks.get(name)] })), current, show),
    picker,
    pane,
  );
  root.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
}
