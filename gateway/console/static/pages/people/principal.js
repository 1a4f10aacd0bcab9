// One principal's page.
import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, when } from "../../lib/format.js";
import { principalLink, readable } from "../../lib/principals.js";
import { badge, button, card, code, confirmDialog, emptyState, facts, field, formDialog, href, linkButton, notice, pageHeader, select, showDialog, stat, table, toast } from "../../lib/ui.js";
import { erase } from "./erase.js";
import { ROLES, ROLE_HINT, createToken, pairDevice } from "./grants.js";
import { KINDS, admission, cost, roleBadge } from "./words.js";

export async function showPrincipal({ root, reload }, name) {
  const found = await api.get("/principals/detail", { principal: name });
  const { principal } = found;
  const links = Object.entries({ conversations: "Conversations", memory: "Memory", audit: "Audit log" });
  const description = h("span", { class: "row" }, KINDS[principal.kind], roleBadge(principal), found.is_caller && badge("You"));
  const actions = links.map(([page, label]) => linkButton(label, href(page, { principal: principal.name })));
  const parts = [
    pageHeader(readable(principal.name), { description, actions, back: { href: href("people"), label: "People" } }),
    !found.listed && notice("This name has no role, approval or link, and no skill has run for it. Check the spelling.", "warn"),
    h("div", { class: "stats" }, spend("Today (UTC)", found.day), spend("This month", found.month)),
    principal.kind === "chat" && admissionCard(principal, reload),
    principal.kind === "named" && tokensCard(found, reload),
    (principal.kind === "named" || found.chats.length > 0) && chatsCard(found.chats, reload),
    !found.is_caller && principal.kind === "named" && principal.role && roleCard(principal, reload),
    !found.is_caller && eraseCard(principal),
  ];
  root.append(...parts.filter(Boolean));
}

const spend = (label, spent) => stat(label, cost(spent), { note: `${count(spent.calls, "model call")}, ${count(spent.tokens, "token")}` });

function tokensCard({ principal, tokens }, reload) {
  const revokeButton = (token) => button("Revoke", () => revokeToken(token, reload), { small: true, kind: "danger" });
  const columns = [
    { label: "Kind", cell: (each) => h("bdi", { class: "text" }, kindOf(each)) },
    { label: "Id", kind: "nowrap", cell: (each) => code(each.id) },
    { label: "Scopes", cell: (each) => h("div", { class: "row" }, each.scopes.map((scope) => badge(scope, scope === "admin" && "warn"))) },
    { label: "Made", cell: (each) => when(each.created_at) },
    { label: "Actions", kind: "actions", cell: (each) => (each.in_use ? badge("This session", "accent") : revokeButton(each)) },
  ];
  const actions = [
    button("Pair a device", () => pairDevice(principal.name)),
    button("New token", async () => (await createToken(principal.name)) && reload(), { icon: "plus" }),
  ];
  const empty = emptyState("No tokens", "Make a token for a program, or pair a device.");
  return card({ title: "Devices and tokens", actions }, table({ label: "Tokens", columns, rows: tokens.toReversed(), key: (each) => each.id, empty }));
}

function kindOf({ kind, client }) {
  return { token: "Token", console: "Console session", oauth: `MCP client: ${client}` }[kind];
}

async function revokeToken(token, reload) {
  const body = "It stops working on every replica at once, and its open connections are closed.";
  if (!(await confirmDialog({ title: `Revoke ${token.id}?`, body, action: "Revoke" }))) return;
  const { principal, active_schedules: active } = await api.delete(`/tokens/${token.id}`);
  toast(`Revoked ${token.id}.`);
  if (active) {
    const warning = `${principal} has ${count(active, "active schedule")}. If the token was stolen, look for one that the thief made.`;
    await showDialog({ title: "Schedules go on", body: [h("p", {}, warning), linkButton("See the schedules", href("schedules", { principal }))] });
  }
  await reload();
}

function chatsCard(chats, reload) {
  const columns = [
    { label: "Identity", cell: (each) => principalLink(each.name) },
    { label: "Admitted", cell: admission },
    { label: "Actions", kind: "actions", cell: (each) => button("Revoke", () => revokeIdentity(each, reload), { small: true, kind: "danger" }) },
  ];
  const empty = emptyState("No linked chats", ["They can link one by sending ", code("/link"), ", or you can when you approve a pairing request."]);
  return card({ title: "Linked chats" }, table({ label: "Linked chats", columns, rows: chats, key: (each) => each.name, empty }));
}

function admissionCard(identity, reload) {
  const actions = (identity.approved || identity.linked_to) && button("Revoke", () => revokeIdentity(identity, reload), { kind: "danger" });
  const standsFor = identity.linked_to ? principalLink(identity.linked_to) : "Nobody";
  return card({ title: "Access", actions }, facts([["Admitted", admission(identity) ?? "Not by name"], ["Linked to", standsFor]]));
}

async function revokeIdentity({ name, in_config: inConfig }, reload) {
  const after = inConfig ? "The config lists it, so it can still write until you remove it there." : "Unless the channel admits anyone, it must pair again.";
  if (!(await confirmDialog({ title: `Revoke ${readable(name)}?`, body: `It loses its approval and its link. ${after}`, action: "Revoke" }))) return;
  await api.delete("/pairing/identities", { identity: name });
  toast(`Revoked ${readable(name)}.`);
  await reload();
}

function roleCard({ name, role }, reload) {
  async function change() {
    const fields = field("Role", select("role", ROLES, { value: role }), "It applies to all their tokens and linked chats, from their next turn.");
    const submit = (values) => api.put("/principals/role", { principal: name, role: values.role });
    if (!(await formDialog({ title: `Role of ${name}`, fields, submit }))) return;
    toast("The role is saved.");
    await reload();
  }
  return card({ title: "Role", description: ROLE_HINT, actions: button("Change role", change) });
}

function eraseCard({ name }) {
  const description = "End their access and remove their data, with that of their linked chats.";
  return card({ title: "Erase", description, actions: button("Erase…", () => erase(name), { kind: "danger" }) });
}
