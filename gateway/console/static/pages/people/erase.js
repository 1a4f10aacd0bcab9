// Erasing a principal, after showing what goes.
import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, words } from "../../lib/format.js";
import { readable } from "../../lib/principals.js";
import { code, facts, field, formDialog, href, input, notice, toast } from "../../lib/ui.js";

const REMAINS = "This cannot be undone. Groups' notes, others' turns that quote them, backups, logs and the platforms' own copies can remain.";

export async function erase(name) {
  const held = await api.get("/principals/holdings", { principal: name });
  const shown = readable(name);
  const fields = [
    held.linked.length > 0 && h("p", {}, `With the linked ${held.linked.map(readable).join(", ")}.`),
    facts(Object.entries(held.counts).map(([what, number]) => number && [words(what), count(number)])),
    held.files_elsewhere && notice(["This replica does not have the workspaces. For their files, run ", code("laneway principals erase"), " on a host that does."], "warn"),
    h("p", { class: "muted" }, REMAINS),
    field(`Type ${shown} to confirm`, input("confirm", { required: true, spellcheck: "false", autocapitalize: "none" })),
  ];
  function submit({ confirm }) {
    if (confirm.trim() !== shown) throw new Error("That is not the name. Nothing was removed.");
    return api.post("/principals/erase", { principal: name, confirm: name });
  }
  if (!(await formDialog({ title: `Erase ${shown}?`, fields, action: "Erase", danger: true, submit }))) return;
  toast(`Erased ${shown}.`);
  // Going back to their page would put the name into the audit log again.
  location.replace(href("people"));
}
