// One document, as the passages that the agent recalls.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { button, confirmDialog, field, formDialog, go, href, moreButton, notice, pageHeader, textarea, toast } from "../../lib/ui.js";
import { addDocument, deleteDocument, readers } from "./changes.js";
import { passageText } from "./passage.js";

const HINT = "Up to 2,000 characters. Replacing the document, or adding its file again, undoes this edit.";

export async function showDocument({ root, params, reload }) {
  const principal = params.get("principal") || undefined;
  const path = `/knowledge/${encodeURIComponent(params.get("document"))}`;
  let page = await api.get(path, { principal, passage: params.get("passage") });
  const { document, first } = page;
  const isCutShort = !document.updated_at;
  const about = h("span");
  const describe = () => (about.textContent = `${count(document.passages, "passage")}. ${readers(principal)}`);

  function row(passage) {
    const text = h("div", { class: "stack" }, passageText(passage.text));
    const meant = () => ({ principal, place: passage.place, passage: passage.id });
    async function edit() {
      const saved = await formDialog({
        title: "Edit the passage",
        wide: true,
        fields: field("Passage", textarea("text", { value: passage.text, required: true, rows: 12 }), HINT),
        submit: (values) => api.put(`${path}/passage`, { ...meant(), text: values.text }),
      });
      if (!saved) return;
      passage = saved;
      fill(text, passageText(saved.text));
      document.edited = true;
      toast("Saved.");
    }
    async function remove() {
      if (!(await confirmDialog({ title: "Delete this passage?", body: h("p", { class: "text clamp" }, passage.text) }))) return;
      await api.delete(`${path}/passage`, meant());
      document.edited = true;
      document.passages -= 1;
      if (page.next) page.next -= 1;
      describe();
      (element.nextElementSibling ?? element.previousElementSibling)?.querySelector("button").focus();
      element.remove();
      toast("Deleted.");
    }
    const quiet = { small: true, kind: "quiet", iconOnly: true };
    const actions = [button("Edit the passage", edit, { ...quiet, icon: "edit" }), button("Delete the passage", remove, { ...quiet, icon: "trash" })];
    const element = h("li", { class: passage.id === params.get("passage") && "found" }, text, h("div", { class: "row" }, actions));
    return element;
  }

  const list = h("ol", { class: "card passages", "aria-label": "Passages" }, page.passages.map(row));
  async function more() {
    page = await api.get(path, { principal, first: page.next });
    list.append(...page.passages.map(row));
    return page.next;
  }
  const replace = async () => (await addDocument(principal, document)) && reload();
  const remove = async () => (await deleteDocument(principal, document)) && go("knowledge", { principal });
  const beginning = h("a", { href: href("knowledge", { principal, document: document.id }) }, "Read from the beginning");
  describe();
  fill(
    root,
    pageHeader(document.name, {
      back: { href: href("knowledge", { principal }), label: "Knowledge" },
      description: about,
      actions: [button("Replace", replace, { icon: "retry" }), button("Delete", remove, { kind: "danger", icon: "trash" })],
    }),
    first > 0 && h("p", { class: "muted" }, `From passage ${count(first + 1)}. `, beginning),
    isCutShort ? notice("Adding this document was cut short. Replace it, or delete it.", "warn") : list,
    page.next && moreButton(more),
  );
}
