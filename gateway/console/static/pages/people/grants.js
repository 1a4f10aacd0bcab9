// The dialogs that give a principal a way in: a token, or a code that a device trades for one.
import { ROOT, api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { duration } from "../../lib/format.js";
import { principalInput } from "../../lib/principals.js";
import { checkbox, codeBlock, field, formDialog, notice, select, showDialog } from "../../lib/ui.js";

export const ROLES = [["member", "Member"], ["owner", "Owner"]];
export const ROLE_HINT = "An owner may use every skill and give approvals. A member has only a few skills.";
const SCOPES = [
  ["chat", "Chat: talk to the agent", true],
  ["mcp", "MCP: connect an MCP client", true],
  ["admin", "Admin: read and change everyone's data", false],
];

function askForGrant({ title, action, path, principal }) {
  const fields = [
    field("Principal", principalInput("principal", { namedOnly: true, required: true, value: principal }), "A person or a program. A new name makes a new one."),
    field("Role", select("role", [["", "Unchanged, or member if new"], ...ROLES]), `${ROLE_HINT} It applies to all their tokens.`),
    h("fieldset", { class: "scopes" }, h("legend", {}, "Scopes"), SCOPES.map(([value, label, checked]) => checkbox("scopes", label, { value, checked }))),
  ];
  async function submit(values, form) {
    const grant = { principal: values.principal.trim(), role: values.role || null, scopes: new FormData(form).getAll("scopes") };
    if (!grant.scopes.length) throw new Error("Choose at least one scope.");
    return { ...grant, ...(await api.post(path, grant)) };
  }
  return formDialog({ title, fields, action, submit });
}

/** Resolves to whether one was made. */
export async function createToken(principal = "") {
  const made = await askForGrant({ title: "New token", action: "Create token", path: "/tokens", principal });
  if (!made) return false;
  const body = [notice("Copy it now. It is shown only this once.", "warn"), codeBlock(made.token, { copy: true })];
  await showDialog({ title: `Token for ${made.principal}`, body });
  return true;
}

export async function pairDevice(principal) {
  const made = await askForGrant({ title: "Pair a device", action: "Make a code", path: "/pairing/codes", principal });
  if (!made) return;
  const body = [
    h("p", { class: "device-code mono" }, made.code),
    h("p", { class: "muted" }, `It works once, within ${duration(made.expires_in)}. Enter it on the device, or trade it for a token:`),
    codeBlock(`curl -X POST ${new URL("pair", ROOT)} -H "X-Pairing-Code: ${made.code}"`, { copy: true }),
  ];
  await showDialog({ title: `Pairing code for ${made.principal}`, body });
}
