import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { principalLink, readable } from "../lib/principals.js";
import { button, emptyState, href, linkButton, moreButton, pageHeader, remember, searchBox, table } from "../lib/ui.js";
import { createToken } from "./people/grants.js";
import { showPrincipal } from "./people/principal.js";
import { KINDS, cost, roleBadge } from "./people/words.js";

const COLUMNS = [
  { label: "Name", cell: (each) => [principalLink(each.name), h("div", { class: "hint" }, KINDS[each.kind])] },
  { label: "Role", cell: roleBadge },
  { label: "Linked with", cell: (each) => (each.linked_to ? [each.linked_to] : each.chats).map(readable).join(", ") || null },
  { label: "Tokens", kind: "number", cell: (each) => (each.kind === "named" ? count(each.tokens) : null) },
  { label: "This month", kind: "number", cell: (each) => (each.month.calls ? cost(each.month) : null) },
];

export default async function (view) {
  if (view.params.get("principal")) return showPrincipal(view, view.params.get("principal"));
  const [list, total] = [h("div", { class: "stack" }), h("span", { class: "muted", role: "status" })];
  let search = view.params.get("search") ?? "";

  async function load(wanted = search) {
    search = wanted;
    let page = await api.get("/principals", { search });
    if (wanted !== search) return;
    const rows = table({ label: "Principals", columns: COLUMNS, rows: page.principals, key: (each) => each.name, empty: nobody(search) });
    async function more() {
      page = await api.get("/principals", { search: wanted, offset: page.next });
      rows.addRows(page.principals);
      return page.next;
    }
    fill(total, count(page.total, "principal"));
    fill(list, rows, page.next && moreButton(more));
  }
  function onSearch(text) {
    remember({ search: text });
    load(text).catch((error) => fill(list, emptyState("The search failed", error.message, { icon: "alert" })));
  }

  const actions = button("New token", async () => (await createToken()) && load(), { kind: "primary", icon: "plus" });
  view.root.append(
    pageHeader("People", { description: "The people, programs and chats that can reach the agent.", actions }),
    h("div", { class: "row filters" }, searchBox("Search by name", onSearch, { value: search }), total),
    list,
  );
  await load();
}

function nobody(search) {
  const advice = "A group, or a guest of an open channel, is listed only once a skill has run for them. You can still open one by its whole name.";
  const action = search.includes(":") && linkButton("Open that name", href("people", { principal: search }));
  return emptyState("Nobody on the list has that name", advice, { icon: "search", action });
}
