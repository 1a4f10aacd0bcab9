// One goal: its plan, what it did and decided at each step, and what it spent.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { ago, clock, count, money, time, words } from "../../lib/format.js";
import { badge, button, card, confirmDialog, field, formDialog, href, notice, pageHeader, stat, textarea, toast } from "../../lib/ui.js";
import { followed, nameOf, statusBadge, toneOf } from "../../lib/work.js";

const LABELS = { plan: "Plan", step: "Step", skill: "Skill", report: "Report", decision: "Verdict", question: "Question", answer: "Answer", steer: "Steered", notes: "Notes", fault: "Fault", end: "End" };
const VERDICT_TONES = { continue: "accent", adjust: "warn", ask: "warn" };
export const isActive = (goal) => !goal.ended_at;

/** A verdict and an end are traced as "word: reason". */
function verdictOf({ text }) {
  const [, word, reason] = text.match(/^([^:]*):? ?(.*)$/s);
  return { mark: badge(words(word), VERDICT_TONES[word] ?? toneOf(word)), reason };
}

/** The steps that began, each with its verdict, and then those that the last plan has left. */
function planOf(goal) {
  const steps = [];
  for (const event of goal.trace) {
    if (event.kind === "step") steps.push({ text: event.text.replace(/^\d+\. /, "") });
    if (event.kind === "decision" && steps.length) steps.at(-1).mark = verdictOf(event).mark;
  }
  if (goal.status === "running" && steps.length) steps.at(-1).mark ??= statusBadge("running");
  const planned = goal.trace.findLast(({ kind }) => kind === "plan")?.text.split(/\n(?=\d+\. )/) ?? [];
  const left = planned.filter((line) => parseInt(line) > steps.length).map((line) => ({ text: line.replace(/^\d+\. /, ""), isLeft: true }));
  const item = ({ text, mark, isLeft }) =>
    h("li", { class: isLeft && "muted" }, h("div", {}, h("span", { class: "text" }, text), isLeft ? badge(isActive(goal) ? "To do" : "Not begun") : mark));
  return steps.length ? h("ol", { class: "plan" }, [...steps, ...left].map(item)) : h("p", { class: "muted" }, isActive(goal) ? "It has no plan yet." : "It made no plan.");
}

function drawEvent(event) {
  const { mark, reason = event.text } = ["decision", "end"].includes(event.kind) ? verdictOf(event) : {};
  return h(
    "li",
    { class: `is-${event.kind}` },
    h("div", { class: "row hint" }, h("strong", {}, LABELS[event.kind] ?? words(event.kind)), mark, h("time", { title: time(event.at) }, clock(event.at))),
    h("div", { class: ["text", event.kind === "skill" && "mono"] }, reason),
  );
}

function actions({ id, principal, question }, refresh) {
  async function say() {
    const told = await formDialog({
      title: question ? "Answer its question" : "Change its course",
      action: "Send",
      fields: [
        question && h("p", { class: "text" }, question),
        field(question ? "Answer" : "Guidance", textarea("text", { required: true, maxlength: 4000 }), "It then plans anew."),
      ],
      submit: (body) => api.post(`/goals/${id}/messages`, body, { principal }),
    });
    if (told) await refresh();
  }
  async function stop() {
    if (!(await confirmDialog({ title: "Stop this run?", body: "What it has done stays done. It cannot be resumed.", action: "Stop it" }))) return;
    await api.post(`/goals/${id}/stop`, undefined, { principal });
    toast("It is stopping.");
    await refresh();
  }
  return [button(question ? "Answer" : "Steer", say, { kind: question && "primary" }), button("Stop", stop, { kind: "danger" })];
}

function draw(goal, refresh) {
  const { spent, limits } = goal;
  return [
    pageHeader(h("span", { class: "clamp" }, goal.text), {
      description: [statusBadge(goal.status), ` ${goal.id} of ${nameOf(goal.principal)}, begun ${ago(goal.started_at)}`],
      back: { href: href("reasoning"), label: "Reasoning" },
      actions: isActive(goal) && actions(goal, refresh),
    }),
    goal.question && notice([h("div", { class: "text" }, goal.question), h("div", { class: "hint" }, `It waits for an answer until ${time(goal.answer_by)}.`)], "warn"),
    goal.status === "awaiting_approval" && notice(["A skill call waits for ", h("a", { href: href("approvals") }, "approval"), "."], "warn"),
    goal.outcome && notice(h("div", { class: "text" }, goal.outcome), toneOf(goal.status)),
    h(
      "div",
      { class: "stats" },
      stat("Steps", count(goal.steps), { note: `of ${count(limits.max_steps)}` }),
      stat("Model calls", count(spent.calls), { note: `of ${count(limits.max_model_calls)}` }),
      stat("Tokens", count(spent.input_tokens + spent.output_tokens), { note: `of ${count(limits.max_tokens)}` }),
      stat("Spend", spent.cost_usd === null ? "Unknown" : money(spent.cost_usd), { note: `of ${money(limits.max_usd)}` }),
    ),
    h(
      "div",
      { class: "grid panes" },
      h("div", { class: "stack" }, card({ title: "Plan" }, planOf(goal)), goal.text.length > 60 && card({ title: "Goal" }, h("p", { class: "text" }, goal.text))),
      card({ title: "Trace" }, goal.trace.length ? h("ol", { class: "trace" }, goal.trace.map(drawEvent)) : h("p", { class: "muted" }, "Nothing has happened yet.")),
    ),
  ];
}

export async function showGoal(view, id, principal) {
  fill(view.root, await followed(view, { load: () => api.get(`/goals/${encodeURIComponent(id)}`, { principal }), draw, isLive: isActive }));
}
