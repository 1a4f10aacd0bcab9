import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { withEscapesMarked } from "../lib/escapes.js";
import { duration, when, words } from "../lib/format.js";
import { principalLink, principalPicker } from "../lib/principals.js";
import { badge, button, checkbox, code, emptyState, facts, moreButton, pageHeader, remember, searchBox, showDialog, table, tabs } from "../lib/ui.js";

const KINDS = [{ id: "all", label: "Everything" }, { id: "skills", label: "Skill calls" }, { id: "admin", label: "Operators" }];
const OUTCOMES = { ok: ["Done", "good"], error: ["Failed", "bad"], refused: ["Refused", "warn"], not_run: ["Not run"], unknown: ["Unknown"] };
const OF_AN_OPERATOR = "admin.";
// The gateway looks through a limited stretch at a time.
const STRETCHES_AT_ONCE = 5;

const COLUMNS = [
  { label: "What", cell: what },
  { label: "Who", cell: (each) => principalLink(each.principal) },
  { label: "Arguments", kind: "wide", cell: (each) => h("span", { class: "hint clamp" }, gist(each.arguments)) },
  { label: "Outcome", cell: outcome },
  { label: "When", cell: (each) => when(each.at) },
  { label: "Actions", kind: "actions", cell: (each) => button("Details", () => showEntry(each), { small: true }) },
];

export default async function ({ root, params }) {
  const list = h("div", { class: "stack" });
  const kind = KINDS.find(({ id }) => id === params.get("kind"))?.id ?? "all";
  let filter = { kind, principal: params.get("principal") ?? "", skill: params.get("skill") ?? "", reads: params.get("reads") === "true" };

  async function load() {
    const asked = filter;
    let page = await read(asked);
    if (asked !== filter) return;
    const rows = table({ label: "Audit log", columns: COLUMNS, rows: page.entries, key: (each) => each.call_id, empty: !page.next && nothing(asked) });
    async function more() {
      page = await read(asked, page.next);
      rows.addRows(page.entries);
      return page.next;
    }
    fill(list, rows, page.next && moreButton(more, "Show older"));
  }
  function choose(choice) {
    filter = { ...filter, ...choice };
    remember(choice);
    load().catch((error) => fill(list, emptyState("The log could not be read", error.message, { icon: "alert" })));
  }

  const actions = button("Refresh", load, { icon: "retry" });
  root.append(
    pageHeader("Audit log", { description: "Every skill call, and what operators did here, over the API or on the command line.", actions }),
    tabs(KINDS, kind, (id) => choose({ kind: id })),
    h(
      "div",
      { class: "row filters" },
      principalPicker("Principal", (principal) => choose({ principal }), { value: filter.principal, placeholder: "Anyone" }),
      searchBox("Skill or action", (skill) => choose({ skill }), { value: filter.skill }),
      checkbox("reads", "Include operators' reads", { checked: filter.reads, onchange: (event) => choose({ reads: event.target.checked }) }),
    ),
    list,
  );
  await load();
}

async function read(filter, before) {
  // An action is shown in words, and may be searched for so.
  const query = { ...filter, skill: filter.skill.replaceAll(" ", "_") };
  let page = { entries: [], next: before };
  for (let stretch = 0; stretch < STRETCHES_AT_ONCE; stretch++) {
    page = await api.get("/audit", { ...query, before: page.next });
    if (page.entries.length || !page.next) break;
  }
  return page;
}

function nothing({ principal, skill, kind }) {
  if (principal || skill || kind !== "all") return emptyState("Nothing on record matches", "Clear a filter, or check the principal's whole name.", { icon: "search" });
  return emptyState("Nothing is on record yet", "Ask the agent for something that takes a skill, and the call appears here.", { icon: "audit" });
}

function what({ skill }) {
  return skill.startsWith(OF_AN_OPERATOR) ? words(skill.slice(OF_AN_OPERATOR.length)) : code(skill);
}

function outcome(entry) {
  if (["asked", "denied", "expired"].includes(entry.decision)) return badge(words(entry.decision), "warn");
  return badge(...(OUTCOMES[entry.outcome] ?? [words(entry.outcome)]));
}

/** Arguments that were cut, or that a model got wrong, are not JSON. */
function gist(text) {
  try {
    const given = Object.entries(JSON.parse(text.startsWith("{") ? text : "")).filter(([, value]) => value !== null);
    // Parsing has turned the escapes back into invisible characters.
    const shown = (value) => JSON.stringify(value).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (each) => `\\u${each.codePointAt(0).toString(16).padStart(4, "0")}`);
    return given.map(([name, value]) => `${shown(name).slice(1, -1)}: ${shown(value)}`).join(", ") || "–";
  } catch {
    return text;
  }
}

function showEntry(entry) {
  const body = [
    facts([
      ["When", new Date(entry.at).toLocaleString()],
      ["Who", principalLink(entry.principal)],
      ["Decision", [words(entry.decision), entry.decided_by && [" by ", principalLink(entry.decided_by)]]],
      ["Outcome", outcome(entry)],
      entry.duration_ms !== null && ["Took", duration(entry.duration_ms / 1000)],
      entry.conversation && ["Conversation", code(entry.conversation)],
      ["Call", code(entry.call_id)],
    ]),
    h("div", { class: "code-block" }, h("pre", { tabindex: 0, "aria-label": "Arguments" }, withEscapesMarked(entry.arguments))),
  ];
  return showDialog({ title: what(entry), body, wide: true });
}
