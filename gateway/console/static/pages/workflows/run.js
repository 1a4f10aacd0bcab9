// One run: its graph, and what each step was given and gave.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { clock, count, duration, money, time } from "../../lib/format.js";
import { button, card, codeBlock, confirmDialog, facts, href, notice, pageHeader, toast } from "../../lib/ui.js";
import { followed, nameOf, statusBadge } from "../../lib/work.js";
import { graph } from "./graph.js";

export const TRIGGERS = { chat: "A chat", hook: "A hook", api: "The API", cli: "The terminal", mcp: "MCP", schedule: "A schedule", agent: "The agent" };
export const isOpen = ({ status }) => ["queued", "running", "waiting"].includes(status);
export const took = ({ duration_ms: ms }) => duration(ms === null ? null : ms / 1000);
export const cost = ({ cost_usd: usd }) => (usd === null ? "Unknown" : money(usd));

function value(label, given) {
  const text = typeof given === "string" ? given : JSON.stringify(given ?? null, null, 2);
  return !["", "null", "{}"].includes(text) && h("div", { class: "value" }, h("h3", { class: "hint" }, label), codeBlock(text));
}

function drawPass(pass, number, opened) {
  const about = [
    `Began ${clock(pass.started_at)}`,
    pass.branch && `left by ${pass.branch}`,
    pass.attempts > 1 && count(pass.attempts, "attempt"),
    pass.input_tokens > 0 && `${count(pass.input_tokens + pass.output_tokens, "token")}, cost ${cost(pass).toLowerCase()}`,
  ];
  return h(
    "details",
    { class: "pass", "data-key": number, "data-step": pass.step, open: opened.get(number) ?? Boolean(pass.error), ontoggle: ({ target }) => opened.set(number, target.open) },
    h("summary", {}, h("span", { class: "title" }, h("strong", {}, pass.step), statusBadge(pass.status), h("span", { class: "muted" }, took(pass)))),
    h("p", { class: "hint" }, about.filter(Boolean).join(" · ")),
    pass.error && notice(h("span", { class: "text" }, pass.error), "warn"),
    value("Input", pass.input),
    value("Output", pass.result),
  );
}

function actions(run, refresh) {
  async function cancel() {
    if (!(await confirmDialog({ title: "Cancel this run?", body: "What its steps have done stays done.", action: "Cancel the run" }))) return;
    await api.post(`/runs/${run.id}/cancel`, undefined, { principal: run.principal });
    toast("Cancelled.");
    await refresh();
  }
  async function retry() {
    await api.post(`/dead-letters/${run.id}/retry`);
    toast("It is queued again.");
    await refresh();
  }
  return [isOpen(run) && button("Cancel run", cancel, { kind: "danger" }), run.status === "failed" && button("Retry", retry, { icon: "retry" })];
}

export async function showRun(view, id, principal) {
  const opened = new Map();
  function reveal(name) {
    const pass = [...view.root.querySelectorAll(".pass")].findLast((each) => each.dataset.step === name);
    pass.open = true;
    pass.firstChild.focus();
  }
  const draw = (run, refresh) => [
    pageHeader(run.workflow, { description: `Run of ${time(run.started_at)}`, back: { href: href("workflows"), label: "Workflows" }, actions: actions(run, refresh) }),
    run.error && notice(h("span", { class: "text" }, run.error), "bad"),
    run.status === "waiting" && notice(["It waits for an ", h("a", { href: href("approvals") }, "approval"), ", a sub-agent or its next attempt."], "warn"),
    h(
      "div",
      { class: "panes" },
      card({ title: "Path" }, run.outline ? graph(run.outline, run, reveal) : h("p", { class: "muted" }, "The definition that it began with is no longer stored.")),
      h(
        "div",
        { class: "stack" },
        card(
          {},
          facts([
            ["State", statusBadge(run.status)],
            ["Principal", h("span", { class: "text" }, nameOf(run.principal))],
            ["Started by", TRIGGERS[run.trigger]],
            ["Took", took(run)],
            ["Cost", cost(run)],
            ["Definition", h("a", { href: href("workflows", { name: run.workflow }) }, run.workflow)],
          ]),
          value("Input", run.input),
          value("Output", run.output),
        ),
        card({ title: "Steps" }, run.steps.length ? h("div", { class: "passes" }, run.steps.map((pass, number) => drawPass(pass, number, opened))) : h("p", { class: "muted" }, "None has begun.")),
      ),
    ),
  ];
  fill(view.root, await followed(view, { load: () => api.get(`/runs/${encodeURIComponent(id)}`, { principal }), draw, isLive: isOpen }));
}
