// Who changed which settings, and reverting a change.
import { h } from "../../lib/dom.js";
import { when } from "../../lib/format.js";
import { badge, button, code, emptyState, field, formDialog, table } from "../../lib/ui.js";
import { keyBox } from "./editor.js";
import { valueOf } from "./values.js";

export function historyOf(changes, desk) {
  return table({
    label: "Changes",
    rows: changes,
    key: ({ version }) => version,
    columns: [
      { label: "Version", kind: "nowrap", cell: ({ version, reverts }) => [`Version ${version} `, reverts && badge(`Reverts ${reverts}`)] },
      { label: "Change", kind: "wide", cell: ({ edits }) => editsOf(edits) },
      { label: "By", cell: ({ by }) => by },
      { label: "When", kind: "nowrap", cell: ({ at }) => when(at * 1000) },
      { label: "Actions", kind: "actions", cell: (change) => button("Revert", () => revert(change, desk), { small: true }) },
    ],
    empty: emptyState("No changes yet", "Change a setting in another tab, or with laneway config set. It then shows here, and can be reverted.", { icon: "settings" }),
  });
}

function editsOf(edits) {
  const side = (isLive, value) => (isLive ? valueOf(value) : h("span", { class: "muted" }, "file or default"));
  const line = (edit) => h("li", {}, code(edit.key), " ", h("span", {}, side(edit.was_live, edit.before), " → ", side(edit.is_live, edit.after)));
  return h("ul", { class: "settings-edits" }, edits.map(line));
}

function revert({ version, edits }, desk) {
  const back = edits.map(({ key, before, after, was_live, is_live }) => ({ key, before: after, after: before, was_live: is_live, is_live: was_live }));
  const providerOf = ({ key, was_live }) => key.match(was_live ? /^(providers\..+)\.(kind|base_url|api_keys?)$/ : /^(providers\..+)\.(kind|base_url)$/)?.[1];
  const providers = [...new Set(edits.map(providerOf).filter(Boolean))];
  const keyFields = providers.map((name) => field(`API key of ${name.slice("providers.".length)}`, keyBox(`${name}.api_key`), "Needed only if a stored key would go to another address."));
  const submit = (keys) => desk.send("/settings/revert", { version, set: Object.fromEntries(Object.entries(keys).filter(([, key]) => key)) });
  return formDialog({ title: `Revert version ${version}?`, fields: [editsOf(back), keyFields], action: "Revert", submit });
}
