// Edits one document. A save names the version that the edit began from, so it cannot overwrite a newer one.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { button, card, codeBlock, confirmDialog, notice, textarea, toast } from "../../lib/ui.js";
import { drafts, keyOf } from "./drafts.js";

const EVERYWHERE = "It goes into every prompt, in groups too, so put nothing private here.";
export const ABOUT = {
  "IDENTITY.md": { title: "Identity", use: `The agent's name, and what it is. ${EVERYWHERE}`, example: "You are Wren, the assistant of the harbour office." },
  "SOUL.md": { title: "Character", use: `Its character and tone. ${EVERYWHERE}`, example: "Be warm and brief. Say so when you do not know." },
  "AGENTS.md": { title: "Rules", use: `Its working rules. They grant no rights. ${EVERYWHERE}`, example: "Confirm the date before you book anything." },
  "TOOLS.md": { title: "Skills", use: `Advice on using skills. It grants no rights. ${EVERYWHERE}`, example: "Look in memory before you search the web." },
  "USER.md": { title: "Person", use: "What the agent should always know of this person. Only their own turns get it.", example: "Lives in Lisbon, and is vegetarian." },
  "HEARTBEAT.md": { title: "Checklist", use: "What this person's pulse goes through, once that is turned on.", example: "- Tell me if a reminder is overdue." },
};

/** `stored` is kept up to date. */
export function editor(stored, principal, maxBytes, onChange) {
  const key = keyOf(stored, principal);
  const { use, example } = ABOUT[stored.name];
  const value = drafts.get(key)?.text ?? stored.text;
  const box = textarea("text", { class: "mono", "aria-label": stored.name, placeholder: `Nothing yet. For example: ${example}`, value, oninput: track, onkeydown });
  const status = h("span", { class: "status" });
  const problem = h("div", { class: "problem stack" });
  const saveButton = button("Save", () => save(drafts.get(key)?.version), { kind: "primary" });
  const discardButton = button("Discard changes", discard);

  function onkeydown(event) {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    saveButton.click();
  }

  function track() {
    if (box.value === stored.text) drafts.delete(key);
    else drafts.set(key, { text: box.value, version: drafts.get(key)?.version ?? stored.version });
    const size = new TextEncoder().encode(box.value).length;
    status.textContent = `${drafts.has(key) ? "Unsaved changes · " : ""}${count(size)} of ${count(maxBytes)} bytes`;
    status.classList.toggle("bad", size > maxBytes);
    saveButton.disabled = discardButton.disabled = !drafts.has(key);
    onChange();
  }

  async function discard() {
    if (!(await confirmDialog({ title: "Discard your changes?", body: `${stored.name} stays as it is stored.`, action: "Discard" }))) return;
    box.value = stored.text;
    fill(problem);
    box.focus();
    track();
  }

  async function save(version) {
    if (!drafts.has(key)) return;
    const { text } = drafts.get(key);
    let saved;
    try {
      saved = await api.put("/persona", { principal, name: stored.name, text, version });
    } catch (error) {
      return error.status === 409 ? showConflict() : fill(problem, notice(error.message, "bad"));
    }
    Object.assign(stored, saved.document);
    // What was typed while it was being saved stays as a draft.
    if (box.value === text) box.value = stored.text;
    drafts.delete(key);
    fill(problem, saved.warnings.map((warning) => notice(warning, "warn")));
    box.focus();
    track();
    toast(saved.masked ? "Saved, with a secret masked." : stored.text ? "Saved." : "Removed.");
  }

  async function showConflict() {
    const { documents } = await api.get("/persona", { principal });
    const { text, version } = Object.assign(stored, documents.find((each) => each.name === stored.name));
    fill(
      problem,
      notice(`Nothing was saved, since ${stored.name} has changed while you were editing. Bring what you want to keep into your text and overwrite it, or discard your changes.`, "bad"),
      h("h3", {}, "What is stored now"),
      text ? codeBlock(text, { copy: true }) : h("p", { class: "muted" }, "The document was removed."),
      h("div", { class: "row" }, button("Overwrite it with my text", () => save(version), { kind: "danger" })),
    );
    track();
    problem.scrollIntoView({ block: "nearest" });
  }

  track();
  return card({ title: key, description: use }, box, h("div", { class: "row" }, saveButton, discardButton, status), problem);
}
