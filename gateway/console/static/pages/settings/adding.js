// The dialogs that add a provider, an agent or a person's budget, each in one change.
import { ApiError } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { field, formDialog, input, select, textarea } from "../../lib/ui.js";
import { keyBox } from "./editor.js";

const settingAt = (desk, wanted) => desk.now().settings.find(({ key }) => key === wanted);
const nameBox = (pattern) => input("name", { required: true, maxlength: 64, pattern });
const amount = (name) => input(name, { type: "number", min: 0, step: "any" });
const pair = (...fields) => h("div", { class: "settings-pair" }, fields);

/** The fields that were filled in, as the keys of a table that must be new. */
function keysOf(desk, table, values) {
  if (desk.now().settings.some(({ key }) => key.startsWith(`${table}.`))) throw new ApiError("That name is taken. Choose another.", 400);
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value.trim()).map(([name, value]) => [`${table}.${name}`, value]));
}

export function addProvider(desk) {
  const hasOthers = settingAt(desk, "agent.provider").choices.length > 0;
  const uses = [["", "Only when it is chosen"], ["first", "Ask it first"], ["fallback", "Fall back on it"]];
  const fields = [
    pair(field("Name", nameBox("[A-Za-z0-9_\\-]+")), field("Kind", select("kind", desk.now().provider_kinds))),
    field("Model", input("model"), "Empty takes the kind’s usual one."),
    field("API key", keyBox("api_key"), "It is stored encrypted. A server of your own may need none."),
    field("Address", input("base_url", { type: "url" }), "Only for a server of your own, such as http://127.0.0.1:11434/v1."),
    pair(field("Tier", select("tier", [["", "None"], "light", "medium", "heavy", "local"])), hasOthers && field("Use", select("use", uses))),
    pair(field("Input, $ per million tokens", amount("price.input"), "Empty takes the list price."), field("Output, $ per million tokens", amount("price.output"))),
  ];
  function submit({ name, use, ...values }) {
    const set = keysOf(desk, `providers.${name}`, values);
    if (use === "first") set["agent.provider"] = name;
    if (use === "fallback") set["agent.fallback"] = [...settingAt(desk, "agent.fallback").value, name];
    return desk.change(set);
  }
  return formDialog({ title: "Add a provider", fields, action: "Add", submit });
}

export function addAgent(desk) {
  const providers = desk.now().settings.map(({ key }) => key.match(/^providers\.(.+)\.kind$/)?.[1]).filter(Boolean);
  const fields = [
    field("Name", nameBox("[a-z0-9][a-z0-9_\\-]*"), "Small letters, digits, _ and -. People call on it with @name."),
    field("Description", input("description", { required: true }), "What it is good for. Routing by a model reads this."),
    field("Persona", textarea("persona", { rows: 3 }), "Added to its system prompt."),
    field("Model", select("model", [["", "The usual one"], ...providers])),
    field("Skills", input("skills"), "Separate them with commas. Empty allows all that the caller may use."),
  ];
  const submit = ({ name, ...values }) => desk.change(keysOf(desk, `agents.${name}`, values));
  return formDialog({ title: "Add an agent", fields, action: "Add", submit });
}

export function addBudget(desk) {
  const fields = [
    field("Principal", input("name", { required: true }), "As the page of people names it. What is left empty comes from “Each person”."),
    pair(field("Dollars a day", amount("daily_usd")), field("Dollars a month", amount("monthly_usd"))),
    pair(field("Tokens a day", amount("daily_tokens")), field("Tokens a month", amount("monthly_tokens"))),
  ];
  function submit({ name, ...values }) {
    const set = keysOf(desk, `budget.principals.${name.includes(".") ? `"${name.trim()}"` : name.trim()}`, values);
    if (!Object.keys(set).length) throw new ApiError("Give at least one cap.", 400);
    return desk.change(set);
  }
  return formDialog({ title: "Add a person’s budget", fields, action: "Add", submit });
}
