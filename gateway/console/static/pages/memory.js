// The notes of one principal or group.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, when } from "../lib/format.js";
import { principalPicker, readable } from "../lib/principals.js";
import { button, confirmDialog, emptyState, field, formDialog, moreButton, pageHeader, remember, searchBox, table, textarea, toast } from "../lib/ui.js";

const HINT = "One lasting fact, in words that make sense alone. Up to 8,000 bytes. Secrets are masked.";

export default async function ({ root, params, session }) {
  let principal = params.get("principal") || session.principal;
  let words = params.get("q") ?? "";
  let asked = 0;
  const summary = h("p", { class: "muted", role: "status" });
  const list = h("div", { class: "stack" });

  async function write(note) {
    const whose = principal;
    const saved = await formDialog({
      title: note ? "Edit the note" : `Add a note for ${readable(whose)}`,
      fields: field("Note", textarea("text", { value: note?.text, required: true, rows: 6 }), HINT),
      submit: ({ text }) => (note ? api.put(`/notes/${note.id}`, { principal: whose, text }) : api.post("/notes", { principal: whose, text })),
    });
    if (!saved) return;
    toast(saved.masked ? "Saved, with a secret masked." : "Saved.");
    await load();
  }

  async function erase(note, whose) {
    const body = [h("p", { class: "text clamp" }, note.text), h("p", {}, "This cannot be undone. What was said in a conversation stays there.")];
    if (!(await confirmDialog({ title: "Delete this note?", body: h("div", { class: "stack" }, body) }))) return;
    await api.delete(`/notes/${note.id}`, { principal: whose });
    toast("Deleted.");
    await load();
  }

  async function load() {
    const turn = ++asked;
    const query = { principal, q: words };
    let page = await api.get("/notes", query);
    if (turn !== asked) return;
    const actions = (note) => [
      button("Edit", () => write(note), { small: true, kind: "quiet", icon: "edit" }),
      button("Delete", () => erase(note, query.principal), { small: true, kind: "quiet", icon: "trash" }),
    ];
    const notes = table({
      label: "Notes",
      rows: page.notes,
      key: (note) => note.id,
      columns: [
        { label: "Note", kind: "wide", cell: (note) => h("div", { class: "text note" }, note.text) },
        { label: "Saved", kind: "nowrap", cell: (note) => when(note.at) },
        { label: "Actions", kind: "actions", cell: actions },
      ],
      empty: words
        ? emptyState("No note matches", "Try other words, or empty the search to see them all.", { icon: "search" })
        : emptyState("No notes yet", `The agent saves one when ${readable(principal)} tells it something worth keeping. You can also add one here.`, { icon: "memory" }),
    });
    const more = async () => {
      page = await api.get("/notes", { ...query, cursor: page.next });
      notes.addRows(page.notes);
      return page.next;
    };
    summary.textContent = !page.notes.length ? "" : words ? `Notes of ${readable(principal)}, best matches first` : `${count(page.total, "note")} of ${readable(principal)}, newest first`;
    fill(list, notes, page.next && moreButton(more));
  }

  function refresh() {
    remember({ principal, q: words });
    load().catch((error) => {
      summary.textContent = "";
      fill(list, emptyState("The notes could not be read", error.message, { icon: "alert" }));
    });
  }

  await load();
  root.append(
    pageHeader("Memory", {
      description: "What the agent has noted about a person or a group, and recalls when it is relevant.",
      actions: button("Add a note", () => write(), { kind: "primary", icon: "plus" }),
    }),
    h(
      "div",
      { class: "row" },
      principalPicker("Whose notes", (name) => name && refresh((principal = name)), { value: principal }),
      searchBox("Search notes", (typed) => refresh((words = typed)), { value: words, live: false }),
      summary,
    ),
    list,
  );
}
