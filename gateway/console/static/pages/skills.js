import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, duration, when, words } from "../lib/format.js";
import { badge, button, code, emptyState, pageHeader, remember, searchBox, table, tabs, toast } from "../lib/ui.js";

const TABS = [{ id: "skills", label: "Skills" }, { id: "instructions", label: "Instruction skills" }, { id: "servers", label: "MCP servers" }];
const SOURCES = { built_in: "Built in", plugin: "Plugin", mcp: "MCP server", workflow: "Workflow" };
const EFFECTS = { read: "Reads", local: "Own data", external: "Outside world" };
const POLICIES = { allowed: ["Runs"], auto_approved: ["Pre-approved", "accent"], ask: ["Asks", "warn"], ask_each_time: ["Always asks", "warn"], refused: ["Refused", "bad"] };
const STATUSES = { ok: ["Connected", "good"], starting: ["Connecting", "warn"], down: ["Down", "bad"] };

export default async function ({ root, params, every }) {
  const list = h("div");
  let [tab, search] = [TABS.find(({ id }) => id === params.get("tab"))?.id ?? "skills", params.get("search") ?? ""];
  let survey;

  function draw() {
    const rows = survey[tab].filter((each) => `${each.name} ${each.description ?? ""}`.toLowerCase().includes(search.toLowerCase()));
    const { columns, empty } = { skills: skillsTable(load), instructions: INSTRUCTIONS, servers: SERVERS }[tab];
    const none = survey[tab].length ? emptyState("Nothing matches", "Try another word.", { icon: "search" }) : empty();
    const troubledFirst = rows.toSorted((one, other) => isTroubled(other) - isTroubled(one));
    fill(list, table({ label: words(tab), columns, rows: troubledFirst, key: (each) => each.name, empty: none }));
  }
  async function load() {
    survey = await api.get("/skills");
    draw();
  }
  function choose(choice) {
    ({ tab, search } = { tab, search, ...choice });
    remember(choice);
    draw();
  }

  await load();
  root.append(
    pageHeader("Skills", { description: "What the agent can do, who may ask for it, and whether an owner is asked first." }),
    tabs(TABS, tab, (id) => choose({ tab: id })),
    searchBox("Search", (text) => choose({ search: text }), { value: search }),
    list,
  );
  every(5, load);
}

const isTroubled = ({ breaker }) => Boolean(breaker?.failures);
const named = ({ name, description }) => [h("strong", {}, name), h("div", { class: "hint clamp", title: description }, description)];

function skillsTable(refresh) {
  async function reset(name) {
    await api.delete(`/skills/${encodeURIComponent(name)}/breaker`);
    toast(`Reset the breaker of ${name}.`);
    await refresh();
  }
  const resetButton = (each) => isTroubled(each) && button("Reset", () => reset(each.name), { small: true, "aria-label": `Reset ${each.name}` });
  const columns = [
    { label: "Skill", kind: "wide", cell: named },
    { label: "Source", kind: "nowrap", cell: (each) => SOURCES[each.source] },
    { label: "Effect", kind: "nowrap", cell: (each) => EFFECTS[each.effect] },
    { label: "For", kind: "nowrap", cell: (each) => (each.for_members ? "Everyone" : "Owners") },
    { label: "Policy", cell: (each) => badge(...POLICIES[each.policy]) },
    { label: "Breaker", kind: "nowrap", cell: (each) => h("div", { class: "breaker" }, breakerState(each.breaker), resetButton(each)) },
  ];
  return { columns, empty: () => emptyState("No skills", "Put a plugin in the home's plugins folder.", { icon: "skills" }) };
}

function breakerState({ state, failures, wait_secs: secs }) {
  if (state === "open") return badge(`Paused for ${duration(secs)}`, "bad");
  if (state === "half_open") return badge("On trial", "warn");
  return failures ? badge(count(failures, "failure"), "warn") : h("span", { class: "muted" }, "OK");
}

const INSTRUCTIONS = {
  columns: [
    { label: "Skill", kind: "wide", cell: (each) => [named(each), !each.listed && badge("Hidden from the model")] },
    { label: "Source", cell: (each) => h("span", { class: "text" }, each.source, each.commit && [" ", code(each.commit.slice(0, 10))]) },
    { label: "Files", kind: "number", cell: (each) => count(each.files) },
    { label: "Installed", cell: (each) => when(each.installed_at) },
  ],
  empty: () => emptyState("No instruction skills", ["A SKILL.md package teaches the agent a task. Add one with ", code("laneway skills install SOURCE"), "."], { icon: "skills" }),
};

const SERVERS = {
  columns: [
    { label: "Server", cell: (each) => h("strong", {}, each.name) },
    { label: "State", cell: (each) => badge(...STATUSES[each.status]) },
    { label: "Tools", kind: "number", cell: (each) => count(each.tools) },
    { label: "Notes", kind: "wide", cell: (each) => h("span", { class: "text" }, [each.error, ...each.notes].filter(Boolean).join("\n") || "–") },
  ],
  empty: () => emptyState("No MCP servers", ["Add a table ", code("[mcp.servers.NAME]"), " to the config, and that server's tools become skills."], { icon: "skills" }),
};
