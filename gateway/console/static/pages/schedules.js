// Everyone's schedules, and one with its past runs.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, duration, time, when, words } from "../lib/format.js";
import { button, card, code, codeBlock, confirmDialog, emptyState, facts, go, href, notice, pageHeader, table, toast } from "../lib/ui.js";
import { followed, nameOf, statusBadge, workList } from "../lib/work.js";

const KINDS = { text: "Reminder", task: "Task" };
const MISSED = { once: "One is made up", skip: "They are skipped", all: "All are made up" };
const OVERLAP = { skip: "The new run is skipped", queue: "The new run waits", replace: "The new run replaces it" };
const kindOf = ({ action }) => KINDS[action] ?? words(action);
const pathOf = (id) => `/schedules/${encodeURIComponent(id)}`;
const isLive = (schedule) => schedule.running > 0 || Date.parse(schedule.next_runs[0]) <= Date.now();

function actions({ id, principal, name, state }, refresh, afterDelete, small) {
  const doing = (verb, told) => async () => {
    await api.post(`${pathOf(id)}/${verb}`, undefined, { principal });
    toast(told);
    await refresh();
  };
  async function remove() {
    if (!(await confirmDialog({ title: "Delete this schedule?", body: `“${name}” and its history go, and its runs are stopped.` }))) return;
    await api.delete(pathOf(id), { principal });
    toast("Deleted.");
    await afterDelete();
  }
  return [
    button("Run now", doing("run", "A run is queued."), { small }),
    state === "paused" && button("Resume", doing("resume", "Resumed."), { small, name: "state" }),
    state === "active" && button("Pause", doing("pause", "Paused."), { small, name: "state" }),
    button("Delete", remove, { kind: "danger", small, icon: "trash", iconOnly: small }),
  ];
}

async function showAll(view) {
  const title = (row) => [
    h("a", { class: "text", href: href("schedules", { principal: row.principal, id: row.id }) }, row.name),
    h("div", { class: "hint text" }, `${kindOf(row)} · ${nameOf(row.principal)}`),
  ];
  const columns = (refresh) => [
    { label: "Schedule", cell: title },
    { label: "When", cell: (row) => [row.when_in_words, h("div", { class: "hint" }, row.timezone)] },
    { label: "Next run", kind: "nowrap", cell: (row) => (row.running ? statusBadge("running") : row.next_runs.length ? when(row.next_runs[0]) : statusBadge(row.state)) },
    { label: "Last run", kind: "nowrap", cell: ({ last_run: run }) => run && [statusBadge(run.status), h("div", { class: "hint" }, when(run.due_at))] },
    { label: "Actions", kind: "actions", cell: (row) => actions(row, refresh, refresh, true) },
  ];
  const list = await workList(view, {
    path: "/schedules",
    name: "schedules",
    isLive,
    draw: (rows, refresh) => table({ label: "Schedules", rows, columns: columns(refresh), key: (row) => `${row.principal} ${row.id}` }),
    empty: emptyState("No schedules yet", ["Tell the agent “remind me at 9 tomorrow”, or run ", code("laneway cron add"), "."], { icon: "schedules" }),
  });
  fill(view.root, pageHeader("Schedules", { description: "Everyone's reminders, tasks and workflows that run at set times." }), list);
}

function drawOne(schedule, refresh) {
  const { action, arguments: given } = schedule;
  const work = action === "workflow" ? h("a", { href: href("workflows", { name: given.workflow }) }, given.workflow) : given[action];
  const about = facts([
    ["State", statusBadge(schedule.running ? "running" : schedule.state)],
    work && [kindOf(schedule), h("div", { class: "text" }, work)],
    Object.keys(given.input ?? {}).length > 0 && ["Input", codeBlock(JSON.stringify(given.input, null, 2))],
    ["When", `${schedule.when_in_words} (${schedule.timezone})`],
    schedule.active_hours && ["Active hours", schedule.active_hours],
    ["Next runs", schedule.next_runs.length ? [schedule.next_runs.map((each) => h("div", {}, time(each))), h("div", { class: "hint" }, "In your time zone")] : null],
    ["Sends to", h("span", { class: "text" }, schedule.to ?? "Its principal's own chats")],
    ["Missed runs", MISSED[schedule.missed]],
    ["If still running", OVERLAP[schedule.overlap]],
    ["Made", h("span", { class: "text" }, `${time(schedule.created_at)}, by ${nameOf(schedule.made_by)}`)],
  ]);
  const columns = [
    { label: "Due", kind: "nowrap", cell: (run) => [time(run.due_at), run.by_hand && h("div", { class: "hint" }, "On request")] },
    { label: "Outcome", cell: (run) => statusBadge(run.status) },
    { label: "Took", kind: "number", cell: (run) => duration(run.took_secs) },
    { label: "Message", kind: "wide", cell: (run) => h("span", { class: "text" }, run.note) },
  ];
  const empty = emptyState("It has not run yet", "Run it now to see what it sends.");
  return [
    pageHeader(schedule.name, {
      description: `${kindOf(schedule)} of ${nameOf(schedule.principal)}`,
      back: { href: href("schedules"), label: "Schedules" },
      actions: actions(schedule, refresh, () => go("schedules")),
    }),
    schedule.paused_because && notice(schedule.paused_because, "warn"),
    schedule.failures > 0 && notice(`${count(schedule.failures, "run")} in a row failed.`, "bad"),
    card({}, about),
    card({ title: "Past runs" }, table({ label: "Past runs", columns, rows: schedule.history, empty })),
  ];
}

export default async function (view) {
  const [id, principal] = [view.params.get("id"), view.params.get("principal")];
  if (!id) return showAll(view);
  fill(view.root, await followed(view, { load: () => api.get(pathOf(id), { principal }), draw: drawOne, isLive }));
}
