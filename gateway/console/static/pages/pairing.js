import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { principalInput, readable } from "../lib/principals.js";
import { button, code, confirmDialog, emptyState, field, formDialog, pageHeader, select, setWaiting, table, toast } from "../lib/ui.js";
import { ROLES, ROLE_HINT, pairDevice } from "./people/grants.js";

export default async function ({ root, every, session }) {
  const list = h("div");

  async function load() {
    const { requests } = await api.get("/pairing/requests");
    setWaiting("pairing", requests.length);
    const act = (action, request) => () => action(request).finally(load);
    const columns = [
      { label: "Calls themselves", cell: (each) => h("bdi", { class: "text" }, each.name || "No name given") },
      { label: "Identity", cell: (each) => [readable(each.identity), each.alias && h("div", { class: "muted" }, readable(each.alias))] },
      { label: "Code", kind: "nowrap", cell: (each) => code(each.code) },
      {
        label: "Actions",
        kind: "actions",
        cell: (each) => [button("Approve", act(approve, each), { small: true }), button("Deny", act(deny, each), { small: true, kind: "danger" })],
      },
    ];
    const advice = "A stranger who writes to your bot is given a code, and appears here for an hour. To connect a program or an app, pair a device.";
    const empty = emptyState("Nobody is asking to pair", advice, { icon: "pairing" });
    fill(list, table({ label: "Pairing requests", columns, rows: requests, key: (each) => each.code, empty }));
  }

  const description = "Strangers who have written in a chat. A name proves nothing, so ask the person for their code.";
  const actions = button("Pair a device", () => pairDevice(session.principal), { kind: "primary", icon: "plus" });
  root.append(pageHeader("Pairing", { description, actions }), list);
  await load();
  every(3, load);
}

async function approve(request) {
  const principal = principalInput("principal", { namedOnly: true });
  const role = select("role", ROLES, { onchange: () => (principal.required = role.value === "owner") });
  const fields = [
    h("p", { class: "muted" }, "They were given the code ", code(request.code), "."),
    field("Role", role, ROLE_HINT),
    field("Link to a principal", principal, "They then share its notes and role. A new name makes a new one. Optional for a member."),
  ];
  const submit = (values) => api.post(`/pairing/requests/${request.code}/approve`, { role: values.role, principal: values.principal.trim() || null });
  const admitted = await formDialog({ title: `Approve ${readable(request.identity)}`, fields, action: "Approve", submit });
  if (admitted) toast(`Approved ${readable(admitted.identity)}, with the role ${admitted.role}.`);
}

async function deny(request) {
  const body = "Their code stops working. They are told nothing, and cannot ask again for up to an hour.";
  if (!(await confirmDialog({ title: `Deny ${readable(request.identity)}?`, body, action: "Deny" }))) return;
  await api.post(`/pairing/requests/${request.code}/deny`);
  toast(`Denied ${readable(request.identity)}.`);
}
