// The list, its search, and where to look for a message that is not in it.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { when } from "../../lib/format.js";
import { button, card, emptyState, facts, href, input, linkButton, notice, pageHeader, remember, searchBox, table } from "../../lib/ui.js";
import { whereOf } from "./conversation.js";
import { advice, turnHref, verdictBadge } from "./verdict.js";

const POLL_SECS = 2;
// Each read is audited, so a list that is whole is read seldom.
const IDLE_POLLS = 8;

function rowsTable(rows, label) {
  const summary = (row) => [
    h("a", { class: "text clamp", href: href("conversations", { id: row.id, ...(row.verdict ? {} : { session: row.session, principal: row.principal }) }) }, row.title || "Untitled"),
    row.excerpt && row.excerpt !== row.title ? h("div", { class: "muted text clamp" }, row.excerpt) : null,
  ];
  const state = ({ verdict, turn }) => verdict && h("a", { href: turnHref(turn), title: verdict.sentence }, verdictBadge(verdict));
  const columns = [
    { label: "Conversation", kind: "wide", cell: summary },
    { label: "Who", cell: (row) => row.principal },
    { label: "Where", cell: whereOf },
    rows.some((row) => row.verdict) && { label: "State", cell: state },
    { label: "Last used", kind: "nowrap", cell: (row) => when(row.used_at) },
  ];
  return table({ label, rows, key: (row) => `${row.id} ${row.session}`, columns: columns.filter(Boolean) });
}

function missingHelp() {
  const link = (page, label) => h("a", { href: href(page) }, label);
  const places = facts([
    ["A stranger wrote", ["They get a code and no turn until you admit them under ", link("pairing", "Pairing"), "."]],
    ["Over a rate limit", ["A chat's or a hook's message is kept under ", link("dead-letters", "Dead letters"), ". An API caller gets status 429, and nothing is stored."]],
    ["Bad signature or token", advice("It is refused with status 401. `laneway channels status` shows each channel's last bad signature.")],
    ["Said in a group", "The agent hears only what mentions it or replies to it, from people or groups that are allowed."],
    ["It never arrived", ["See the channel's state in the ", link("overview", "Overview"), advice(". `laneway doctor` checks where its webhook points.")]],
  ]);
  return card({ class: "missing" }, h("details", {}, h("summary", {}, "A message is not here at all?"), places));
}

export async function showList({ root, params, every }) {
  const query = { q: params.get("q") ?? "", principal: params.get("principal") ?? "", channel: params.get("channel") ?? "" };
  const results = h("div", { class: "stack" });
  const help = missingHelp();
  const isFiltered = () => Object.values(query).some(Boolean);
  let found, asked = 0, polls = 0;
  let isPaging = false;

  async function load() {
    const number = ++asked;
    const answer = await api.get("/conversations", query);
    if (number !== asked) return;
    [found, isPaging] = [answer, false];
    draw();
  }

  async function loadMore() {
    const number = ++asked;
    const more = await api.get("/conversations", { ...query, cursor: found.next });
    if (number !== asked) return;
    found = { ...found, conversations: [...found.conversations, ...more.conversations], next: more.next };
    isPaging = true;
    draw();
  }

  function nothing() {
    if (found.next) return emptyState("Nothing so far", "A search looks through 2,000 conversations at a time.", { icon: "search" });
    if (isFiltered()) return emptyState("Nothing matches", "Try fewer words. Name the principal to search all of their messages.", { icon: "search" });
    const action = linkButton("Start a chat", href("chat"), { kind: "primary" });
    return emptyState("No conversations yet", "Each message to the agent shows here, from any channel.", { icon: "conversations", action });
  }

  function draw() {
    const { conversations, in_messages: others, next, incomplete } = found;
    const isEmpty = !conversations.length && !others.length;
    if (isEmpty && isFiltered()) help.querySelector("details").open = true;
    fill(
      results,
      incomplete && notice("Checking for older conversations."),
      isEmpty && nothing(),
      conversations.length > 0 && rowsTable(conversations, "Conversations"),
      next && h("div", { class: "more" }, button(isFiltered() ? "Look further back" : "Show more", loadMore)),
      others.length > 0 && card({ title: "Found in earlier messages" }, rowsTable(others, "Found in earlier messages")),
    );
  }

  function change(values) {
    remember(Object.assign(query, values));
    load().catch((error) => fill(results, notice(error.message, "bad")));
  }

  const filter = (name, label) =>
    input(name, { value: query[name], placeholder: label, "aria-label": label, onchange: (event) => change({ [name]: event.target.value.trim() }) });
  await load();
  fill(
    root,
    pageHeader("Conversations", { description: "What everyone has said to the agent, and what became of each message." }),
    h(
      "div",
      { class: "row filters" },
      searchBox("Search words or a turn's id", (q) => change({ q }), { value: query.q, live: false }),
      filter("principal", "Principal"),
      filter("channel", "Channel"),
    ),
    results,
    help,
  );
  every(POLL_SECS, () => !isPaging && (found.incomplete || (!isFiltered() && ++polls % IDLE_POLLS === 0)) && load());
}
