// The workflows and everyone's runs.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, when } from "../lib/format.js";
import { button, card, code, codeBlock, emptyState, href, pageHeader, table } from "../lib/ui.js";
import { nameOf, statusBadge, workList } from "../lib/work.js";
import { graph } from "./workflows/graph.js";
import { cost, isOpen, showRun, took, TRIGGERS } from "./workflows/run.js";
import { startRun } from "./workflows/start.js";

const RUN_COLUMNS = [
  { label: "Run of", cell: (run) => h("a", { href: href("workflows", { run: run.id, principal: run.principal }) }, run.workflow) },
  { label: "State", cell: (run) => [statusBadge(run.status), run.status !== "done" && run.step && h("span", { class: "hint" }, ` at ${run.step}`)] },
  { label: "Principal", cell: (run) => h("span", { class: "text" }, nameOf(run.principal)) },
  { label: "Started by", kind: "nowrap", cell: (run) => TRIGGERS[run.trigger] },
  { label: "Began", kind: "nowrap", cell: (run) => when(run.started_at) },
  { label: "Took", kind: "number", cell: took },
  { label: "Cost", kind: "number", cell: cost },
];

async function runs(view, workflow, empty) {
  const draw = (rows) => table({ label: "Runs", columns: RUN_COLUMNS, rows, key: (run) => run.id });
  const list = await workList(view, { path: "/runs", name: "runs", query: { workflow }, isLive: isOpen, draw, empty });
  return h("section", { class: "stack runs" }, h("h2", {}, "Runs"), list);
}

const noRuns = () => emptyState("No runs yet", "Start one here, or with /run in a chat.");

async function showAll(view) {
  const { workflows } = await api.get("/workflows");
  const columns = [
    { label: "Workflow", cell: ({ name }) => h("a", { href: href("workflows", { name }) }, name) },
    { label: "Description", kind: "wide", cell: ({ description }) => (description ? h("span", { class: "text clamp" }, description) : null) },
    { label: "Steps", kind: "number", cell: ({ steps }) => count(steps) },
    { label: "Actions", kind: "actions", cell: (workflow) => button("Start", () => startRun(workflow), { small: true }) },
  ];
  const advice = ["A workflow is a YAML file of steps and branches. Add one with ", code("laneway workflows add FILE"), "."];
  fill(
    view.root,
    pageHeader("Workflows", { description: "Fixed sequences of skills, prompts and agents, and everyone's runs of them." }),
    table({ label: "Workflows", columns, rows: workflows, key: ({ name }) => name, empty: emptyState("No workflows yet", advice, { icon: "workflows" }) }),
    await runs(view, null, workflows.length ? noRuns() : h("span", { class: "none" })),
  );
}

async function showOne(view, name) {
  const workflow = await api.get(`/workflows/${encodeURIComponent(name)}`);
  fill(
    view.root,
    pageHeader(name, {
      description: workflow.description || null,
      back: { href: href("workflows"), label: "Workflows" },
      actions: button("Start", () => startRun(workflow), { kind: "primary" }),
    }),
    h("div", { class: "panes" }, card({ title: "Steps" }, graph(workflow.outline)), card({ title: "File", description: `Version ${workflow.version}` }, codeBlock(workflow.source, { copy: true }))),
    await runs(view, name, noRuns()),
  );
}

export default async function (view) {
  const { run, principal, name } = Object.fromEntries(view.params);
  await (run ? showRun(view, run, principal) : name ? showOne(view, name) : showAll(view));
}
