// The list of documents, and the search for passages.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, when } from "../../lib/format.js";
import { principalPicker } from "../../lib/principals.js";
import { badge, button, card, emptyState, go, href, moreButton, pageHeader, remember, searchBox, table, tabs } from "../../lib/ui.js";
import { addDocument, deleteDocument, readers } from "./changes.js";
import { passageText } from "./passage.js";

export async function showShelf({ root, params, session }) {
  let principal = params.get("principal") || undefined;
  const linkTo = (document, passage) => href("knowledge", { principal, document, passage });
  const list = h("div", { class: "stack" });
  let words = params.get("q") ?? "";
  let asked = 0;

  async function documents() {
    let page = await api.get("/knowledge", { principal });
    const remove = async (document) => (await deleteDocument(principal, document)) && load();
    const rows = table({
      label: "Documents",
      rows: page.documents,
      key: (document) => document.id,
      columns: [
        { label: "Document", kind: "wide", cell: ({ id, name, edited }) => [h("a", { href: linkTo(id) }, name), " ", edited && badge("Edited")] },
        { label: "Passages", kind: "number", cell: (document) => count(document.passages) },
        { label: "Changed", kind: "nowrap", cell: (document) => (document.updated_at ? when(document.updated_at) : badge("Cut short", "warn")) },
        { label: "Actions", kind: "actions", cell: (document) => button("Delete", () => remove(document), { small: true, kind: "quiet", icon: "trash" }) },
      ],
      empty: emptyState("No documents yet", `Add a manual, a policy or your own notes, by file or by pasting. ${readers(principal)}`, { icon: "knowledge" }),
    });
    const more = async () => {
      page = await api.get("/knowledge", { principal, first: page.next });
      rows.addRows(page.documents);
      return page.next;
    };
    return [rows, page.next && moreButton(more)];
  }

  async function matches() {
    const { results } = await api.get("/knowledge-search", { principal, q: words });
    if (!results.length) return emptyState("No passage matches", "Try other words, or empty the search to see the documents.", { icon: "search" });
    return results.map((hit) => card({ title: h("a", { href: linkTo(hit.document_id, hit.id) }, hit.document) }, passageText(hit.text)));
  }

  async function load() {
    const turn = ++asked;
    const content = await (words ? matches() : documents());
    if (turn === asked) fill(list, content);
  }

  function refresh() {
    remember({ principal, q: words });
    load().catch((error) => fill(list, emptyState("The knowledge could not be read", error.message, { icon: "alert" })));
  }

  async function add() {
    const added = await addDocument(principal);
    if (added) go("knowledge", { principal, document: added.id });
  }

  await load();
  root.append(
    pageHeader("Knowledge", {
      description: "Documents from which the agent recalls passages.",
      actions: button("Add a document", add, { kind: "primary", icon: "plus" }),
    }),
    tabs(
      [
        { id: "shared", label: "Shared", href: href("knowledge") },
        { id: "private", label: "Private", href: href("knowledge", { principal: principal ?? session.principal }) },
      ],
      principal ? "private" : "shared",
    ),
    h(
      "div",
      { class: "row" },
      principal && principalPicker("Whose documents", (name) => name && refresh((principal = name)), { value: principal }),
      searchBox("Search passages", (typed) => refresh((words = typed)), { value: words, live: false }),
    ),
    list,
  );
}
