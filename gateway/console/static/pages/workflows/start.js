// The form that starts a run, made from the workflow's input schema.
import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { words } from "../../lib/format.js";
import { field, formDialog, go, input, select, textarea } from "../../lib/ui.js";

function parsed(label, text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${label} is not valid JSON.`);
  }
}

/** A control for one property, whose value is JSON unless `isText`. */
function controlFor(schema, required) {
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : null);
  const placeholder = schema.default === undefined ? null : String(schema.default);
  if (choices) return { control: select(null, [["", placeholder ? `Default: ${placeholder}` : ""], ...choices.map((each) => [JSON.stringify(each), String(each)])], { required }) };
  if (schema.type === "string") return { control: textarea(null, { rows: 2, required, placeholder }), isText: true };
  if (["number", "integer"].includes(schema.type)) return { control: input(null, { type: "number", step: "any", required, placeholder }) };
  return { control: textarea(null, { rows: 3, class: "mono", required, placeholder: "JSON" }) };
}

export async function startRun({ name, description, input: schema }) {
  const parts = Object.entries(schema.properties ?? {}).map(([key, each]) => ({ key, hint: each.description, ...controlFor(each, schema.required?.includes(key)) }));
  const whole = !parts.length && textarea(null, { rows: 3, class: "mono", placeholder: "{}" });
  const filled = () => parts.filter(({ control }) => control.value).map(({ key, control, isText }) => [key, isText ? control.value : parsed(words(key), control.value)]);
  const started = await formDialog({
    title: `Run ${name}`,
    action: "Start",
    fields: [
      description && h("p", { class: "muted text" }, description),
      whole ? field("Input", whole, "A JSON object, if its steps read one.") : parts.map(({ key, control, hint }) => field(words(key), control, hint)),
      field("Run as", input("principal", { placeholder: "Yourself" }), "The principal whose rights, memory and budget it uses."),
    ].filter(Boolean),
    submit: ({ principal }) =>
      api.post(`/workflows/${name}/runs`, { principal: principal.trim() || null, input: whole ? parsed("The input", whole.value || "{}") : Object.fromEntries(filled()) }),
  });
  if (started) go("workflows", { run: started.id, principal: started.principal });
}
