// Everyone's goals: runs in which the agent plans, acts and checks.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, money, when } from "../lib/format.js";
import { button, emptyState, field, formDialog, go, href, input, pageHeader, table, textarea } from "../lib/ui.js";
import { nameOf, statusBadge, workList } from "../lib/work.js";
import { isActive, showGoal } from "./reasoning/goal.js";

const COLUMNS = [
  { label: "Goal", kind: "wide", cell: ({ id, principal, text }) => h("a", { class: "text clamp", href: href("reasoning", { principal, id }) }, text) },
  { label: "State", cell: (goal) => statusBadge(goal.status) },
  { label: "Principal", cell: (goal) => nameOf(goal.principal) },
  { label: "Began", kind: "nowrap", cell: (goal) => when(goal.started_at) },
  { label: "Steps", kind: "number", cell: (goal) => count(goal.steps) },
  { label: "Spend", kind: "number", cell: (goal) => (goal.cost_usd === null ? "Unknown" : money(goal.cost_usd)) },
];
const LIMITS = { max_steps: "Steps", max_model_calls: "Model calls", max_tokens: "Tokens", max_secs: "Seconds", max_usd: "US dollars" };

async function setGoal(session) {
  const limits = Object.entries(LIMITS).map(([name, label]) => field(label, input(name, { type: "number", min: 0, step: "any" })));
  const skills = field("Skills", input("skills"), "Names, with commas between. It may use no others.");
  const started = await formDialog({
    title: "Set a goal",
    action: "Start",
    fields: [
      field("Goal", textarea("text", { required: true, maxlength: 4000, rows: 4 })),
      field("Run as", input("principal", { required: true, value: session.principal }), "The principal whose rights and budget it uses."),
      h("details", {}, h("summary", {}, "Lower its limits"), h("div", { class: "goal-limits" }, limits), skills),
    ],
    submit({ text, principal, skills, ...numbers }) {
      const given = Object.entries(numbers).filter(([, value]) => value).map(([name, value]) => [name, Number(value)]);
      return api.post("/goals", { text, skills: skills.match(/[^\s,]+/g), ...Object.fromEntries(given) }, { principal: principal.trim() });
    },
  });
  if (started) go("reasoning", { principal: started.principal, id: started.id });
}

export default async function (view) {
  if (view.params.has("id")) return showGoal(view, view.params.get("id"), view.params.get("principal"));
  const list = await workList(view, {
    path: "/goals",
    name: "goals",
    isLive: isActive,
    draw: (rows) => table({ label: "Reasoning runs", columns: COLUMNS, rows, key: (goal) => goal.turn_id }),
    empty: emptyState("No reasoning runs yet", "Set a goal here, or with /goal in a chat. Its plan, steps and verdicts then show on this page.", { icon: "reasoning" }),
  });
  const actions = button("Set a goal", () => setGoal(view.session), { kind: "primary", icon: "plus" });
  fill(view.root, pageHeader("Reasoning", { description: "Goals, on which the agent plans, acts and checks until it is done.", actions }), list);
}
