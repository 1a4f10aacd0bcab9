// A card for each table of settings, with a row for each key.
import { fill, h } from "../../lib/dom.js";
import { words } from "../../lib/format.js";
import { badge, button, card, code, confirmDialog } from "../../lib/ui.js";
import { editor } from "./editor.js";
import { described, valueOf } from "./values.js";

const SOURCES = { default: "Default", file: "File", ".env": ".env", environment: "Environment", flag: "Flag", live: "Live" };
const NAMED = { providers: "Provider", agents: "Agent", channels: "Channel", hooks: "Hook", roles: "Role" };
const TITLES = {
  agent: "Answering",
  spawning: "Sub-agents",
  lanes: "Queues",
  mcp: "MCP",
  oauth: "OAuth",
  "budget.overall": "Everyone together",
  "budget.per_principal": "Each person",
  "budget.per_turn": "Each turn",
};
// The rest of a provider's or an agent's keys are folded away while they have their defaults.
const USUAL = new Set(["kind", "base_url", "api_key", "model", "tier"]);
const unfolded = new Set();

function partsOf(key) {
  return key.match(/"[^"]+"|'[^']+'|[^.]+/g);
}

function tableOf(key) {
  const parts = partsOf(key);
  return (parts[0] in NAMED ? parts.slice(0, 2) : parts.slice(0, -1)).join(".");
}

function titleOf(table) {
  const [first, ...rest] = partsOf(table).map((part) => part.replace(/^(["'])(.*)\1$/, "$2"));
  if (first in NAMED) return `${NAMED[first]} ${rest[0]}`;
  if (rest[0] === "principals") return `Budget of ${rest[1]}`;
  return TITLES[table] ?? [TITLES[first] ?? words(first), ...rest].join(": ");
}

/** With an `order` of top tables, as in a tab, a provider's rarer keys are folded. */
export function tableCards(rows, desk, order) {
  const place = (table) => order?.indexOf(partsOf(table)[0]) ?? 0;
  const tables = [...Map.groupBy(rows, ({ key }) => tableOf(key))].sort(([a], [b]) => place(a) - place(b));
  return tables.map(([table, own]) => {
    const name = (row) => row.key.slice(table.length + 1);
    const isRare = (row) => order?.length && table.startsWith("providers.") && row.source === "default" && !USUAL.has(name(row));
    const lines = (some) => some.map((row) => settingRow(row, name(row), desk));
    const rare = own.filter(isRare);
    const ontoggle = ({ target }) => (target.open ? unfolded.add(table) : unfolded.delete(table));
    const more = rare.length > 0 && h("details", { open: unfolded.has(table), ontoggle }, h("summary", {}, `${rare.length} more settings`), lines(rare));
    const about = { title: titleOf(table), actions: removal(table, desk), "data-key": table };
    return card(about, h("div", { class: "settings" }, lines(own.filter((row) => !isRare(row))), more));
  });
}

/** Only for what was added live. What the file has is taken out there. */
function removal(table, desk) {
  const { settings, stored } = desk.now();
  const sources = new Set(settings.filter(({ key }) => key.startsWith(`${table}.`)).map(({ source }) => source));
  sources.delete("default");
  if (!/^(providers|agents|budget\.principals)\./.test(table) || sources.size !== 1 || !sources.has("live")) return null;
  const isFirst = stored["agent.provider"] && table === `providers.${stored["agent.provider"]}`;
  async function remove() {
    const asked = { title: `Remove ${titleOf(table).replace(/^./, (first) => first.toLowerCase())}?`, body: "You can bring it back from the history.", action: "Remove" };
    if (await confirmDialog(asked)) await desk.change({}, [table, ...(isFirst ? ["agent.provider"] : [])]);
  }
  return button("Remove", remove, { kind: "danger", small: true, icon: "trash" });
}

function settingRow(row, name, desk) {
  const label = words(name.replaceAll(".", " ")).replace(/\b(api|url|usd|mcp|ttl)\b/gi, (short) => short.toUpperCase());
  const element = h("div", { class: "setting", "data-key": row.key });
  const about = h("div", { class: "about" }, h("h3", {}, label, " ", code(row.key)), h("p", { class: "muted" }, described(row.description)));

  function show() {
    const source = badge(SOURCES[row.source], row.source === "live" && "accent");
    const change = row.live ? button(`Change ${row.key}`, edit, { kind: "quiet", small: true, icon: "edit", iconOnly: true }) : badge("Restart");
    fill(element, about, h("div", { class: "state" }, h("div", { class: "value" }, valueOf(row.value)), source, change));
  }

  function edit() {
    // After a save the whole list is drawn anew.
    const refocus = () => [...document.querySelectorAll(".setting")].find((each) => each.dataset.key === row.key)?.querySelector("button")?.focus();
    fill(element, about, editor(row, desk, () => (show(), refocus())));
    element.querySelector("input, select, textarea, button").focus();
  }

  show();
  return element;
}
