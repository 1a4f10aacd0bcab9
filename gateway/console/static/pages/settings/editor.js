// The form that changes one setting in its row. Each control has `read()`, which gives its value.
import { fill, h, uniqueId } from "../../lib/dom.js";
import { button, checkbox, field, input, notice, select, textarea, whileBusy } from "../../lib/ui.js";

const LONG_TEXTS = /\.(system_prompt|persona|description)$/;
const ADDRESS = /^(providers\..+)\.(kind|base_url)$/;

export const keyBox = (name) => input(name, { type: "password", autocomplete: "new-password" });

export function editor(row, desk, close) {
  const control = controlFor(row);
  const problem = h("div", { class: "problem", id: uniqueId() });
  const provider = row.key.match(ADDRESS)?.[1];
  const hasKey = provider && desk.now().settings.some(({ key, value }) => key.startsWith(`${provider}.api_key`) && value);
  const key = hasKey && keyBox("key");
  const keyAgain = () => (key?.value ? { [`${provider}.api_key`]: key.value } : {});

  async function attempt(work) {
    try {
      await work();
      close();
    } catch (error) {
      if (error.status === undefined) throw error;
      const main = form.querySelector("input, select, textarea, button");
      main.setAttribute("aria-invalid", true);
      main.setAttribute("aria-describedby", problem.id);
      fill(problem, notice(h("p", { class: "fault" }, error.message.replaceAll(`${row.key}: `, "")), "bad"));
    }
  }

  const save = button("Save", null, { type: "submit", kind: "primary", small: true });
  const reset = () => attempt(() => desk.change(keyAgain(), [row.key]));
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(save, () => attempt(() => desk.change({ [row.key]: control.read(), ...keyAgain(), ...restOfPrice(row, control, desk) })));
  };
  const form = h(
    "form",
    { class: "editor stack", onsubmit, onkeydown: (event) => event.key === "Escape" && close() },
    control,
    key ? field("API key", key, "A stored key is never sent to a new address, so give it again.") : null,
    problem,
    h(
      "div",
      { class: "row" },
      save,
      button("Cancel", close, { small: true }),
      row.source === "live" && button("Unset", reset, { kind: "quiet", small: true, title: "Go back to the file’s value, or the default" }),
    ),
  );
  return form;
}

/** A price needs both its halves, so the first that is given stands for both until the other is. */
function restOfPrice(row, control, desk) {
  const table = row.key.match(/^(providers\..+\.price)\.(input|output)$/)?.[1];
  const other = table && desk.now().settings.find(({ key }) => key !== row.key && [`${table}.input`, `${table}.output`].includes(key));
  return other?.value === null ? { [other.key]: control.read() } : {};
}

function controlFor({ key, value, kind, optional, choices }) {
  const named = { "aria-label": key };
  const reading = (element, read) => Object.assign(element, { read: () => read(element) });
  const orNothing = ({ value: typed }) => (typed.trim() === "" && optional ? null : typed);
  if (kind === "switch") return reading(checkbox("value", "On", { checked: value, ...named }), (label) => label.control.checked);
  if (kind === "rules") return rulesControl(value, choices);
  if (kind === "secret" || kind === "secrets") {
    const hint = kind === "secrets" ? "Separate them with commas. They replace the present ones." : "It is stored encrypted, and never shown again.";
    const box = Object.assign(keyBox("value"), { required: true });
    return reading(field(kind === "secret" ? "New key" : "New keys", box, hint), () => box.value);
  }
  if (kind === "list") {
    const box = textarea("value", { value: (value ?? []).join("\n"), rows: 4, ...named });
    const hint = `One on each line.${choices.length ? ` There are: ${choices.join(", ")}.` : ""}`;
    const unlisted = optional && checkbox("unlisted", "No list, so nothing is left out", { checked: value === null });
    if (unlisted) box.addEventListener("input", () => (unlisted.control.checked = false));
    const lines = () => box.value.split(/[\n,]/).map((line) => line.trim()).filter(Boolean);
    return reading(h("div", { class: "field" }, box, h("p", { class: "hint" }, hint), unlisted), () => (unlisted?.control?.checked ? null : lines()));
  }
  if (choices.length) {
    const options = [...(optional ? [["", "Not set"]] : []), ...new Set([...choices, ...(value ? [value] : [])])];
    return reading(select("value", options, { value: value ?? "", ...named }), orNothing);
  }
  if (kind === "integer" || kind === "number") {
    return reading(input("value", { type: "number", step: kind === "integer" ? 1 : "any", value: value ?? "", required: !optional, ...named }), orNothing);
  }
  return reading((LONG_TEXTS.test(key) ? textarea : input)("value", { value: value ?? "", ...named }), orNothing);
}

function rulesControl(rules, agents) {
  const list = h("div", { class: "stack" });
  function add({ agent = agents.at(-1), pattern, channel = [], sender = [] }) {
    const controls = {
      pattern: input("pattern", { value: pattern ?? "" }),
      channel: input("channel", { value: channel.join(", ") }),
      sender: input("sender", { value: sender.join(", ") }),
      agent: select("agent", agents, { value: agent }),
    };
    const labels = { pattern: "Text matches", channel: "In channels", sender: "From senders", agent: "Goes to" };
    const remove = button("Remove the rule", () => (rule.remove(), more.focus()), { kind: "quiet", small: true, icon: "trash", iconOnly: true });
    const rule = h("div", { class: "rule" }, Object.entries(controls).map(([name, control]) => field(labels[name], control)), remove);
    rule.read = () => Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]).filter(([, value]) => value));
    list.append(rule);
    return controls.pattern;
  }
  const more = button("Add a rule", () => add({}).focus(), { small: true, icon: "plus" });
  rules.forEach(add);
  return Object.assign(h("div", { class: "stack rules" }, list, h("div", {}, more)), { read: () => [...list.children].map((rule) => rule.read()) });
}
