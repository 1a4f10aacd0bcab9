// Adding, replacing and deleting a document. With no principal, it is in the shared knowledge.
import { ApiError, api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { readable } from "../../lib/principals.js";
import { confirmDialog, field, formDialog, input, notice, tabs, textarea, toast } from "../../lib/ui.js";

const MAX_FILE_BYTES = 20 * 2 ** 20;
const ENDINGS = ".md,.markdown,.mdx,.txt,.text,.rst,.html,.htm,.xhtml,.pdf";

export const readers = (principal) => (principal ? `Only ${readable(principal)} can recall it.` : "Everyone can recall it, in groups too.");

async function contentOf(file) {
  if (file.size > MAX_FILE_BYTES) throw new ApiError("This file is larger than the limit of 20 MiB.", 413);
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new ApiError("The browser could not read this file. Choose it again.", 0));
    reader.readAsDataURL(file);
  });
  return { name: file.name, base64: file.size ? reader.result.slice(reader.result.lastIndexOf(",") + 1) : "" };
}

/** Resolves to what was added, or to null. */
export async function addDocument(principal, replaced) {
  const name = input("name", { required: true, maxlength: 200 });
  let suggested = "";
  const onchange = () => {
    if (name.value === suggested) name.value = suggested = file.files[0]?.name ?? "";
  };
  const file = input("file", { type: "file", class: "upload", accept: ENDINGS, required: true, onchange });
  const text = textarea("text", { rows: 12, required: true, class: "mono" });
  const ways = {
    file: field("File", file, "Markdown, text or HTML in UTF-8, or a PDF with text in it. Up to 20 MiB."),
    text: field("Text", text, "Markdown or plain text, up to 2,000,000 characters. Secrets are masked."),
  };
  function choose(way) {
    ways.file.hidden = file.disabled = way !== "file";
    ways.text.hidden = text.disabled = way !== "text";
  }
  choose("file");
  const added = await formDialog({
    title: replaced ? `Replace ${replaced.name}` : "Add a document",
    action: replaced ? "Replace" : "Add",
    wide: true,
    fields: [
      replaced?.edited && notice("This also undoes the edits to its passages.", "warn"),
      tabs([{ id: "file", label: "Upload a file" }, { id: "text", label: "Paste text" }], "file", choose),
      ways.file,
      ways.text,
      !replaced && field("Name", name, `Each passage is cited by the document's name. ${readers(principal)}`),
    ],
    async submit() {
      const content = file.disabled ? { text: text.value } : { file: await contentOf(file.files[0]) };
      return api.post("/knowledge", { principal, name: replaced?.name ?? name.value.trim(), replace: Boolean(replaced), ...content });
    },
  });
  if (added) toast(added.status === "unchanged" ? "Nothing has changed." : `Stored as ${count(added.passages, "passage")}.`);
  return added;
}

/** Resolves to whether it was deleted. */
export async function deleteDocument(principal, { id, name, passages }) {
  const body = h("p", {}, `The agent will no longer recall its ${count(passages, "passage")}. This cannot be undone.`);
  if (!(await confirmDialog({ title: `Delete ${name}?`, body }))) return false;
  await api.delete(`/knowledge/${id}`, { principal });
  toast("Deleted.");
  return true;
}
