// What became of a turn, and what to do about it.
import { api, gateway } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { badge, button, confirmDialog, href, linkButton, notice, toast } from "../../lib/ui.js";

const STATES = {
  answered: ["Answered", "good"],
  silent: ["Empty answer"],
  merged: ["Merged"],
  stopped: ["Stopped"],
  deleted: ["Deleted"],
  queued: ["Queued", "accent"],
  running: ["Running", "accent"],
  sub_agent: ["With a sub-agent", "accent"],
  sending: ["Sending", "accent"],
  approval: ["Needs approval", "warn"],
  held: ["Held", "warn"],
  retrying: ["Delivery retrying", "warn"],
  no_worker: ["No worker", "bad"],
  failed: ["Failed", "bad"],
  budget: ["Over budget", "bad"],
  refused: ["Refused", "bad"],
  undelivered: ["Not delivered", "bad"],
};
const SEE = { merged: "See that turn", sub_agent: "See the sub-agent" };
const toneOf = (verdict) => STATES[verdict.state]?.[1];

export const turnHref = (turn) => href("conversations", { turn });
export const verdictBadge = (verdict) => badge(STATES[verdict.state]?.[0] ?? verdict.state, toneOf(verdict));
export const goesOn = (turn) => Boolean(turn.timeline?.some((bar) => bar.result === "open"));

/** The gateway's advice puts commands and settings in backticks. */
export function advice(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

export function retryButton(id, then, options) {
  const retry = async () => {
    await api.post(`/dead-letters/${id}/retry`);
    toast("Queued again.");
    await then();
  };
  return button("Retry", retry, { small: true, icon: "retry", ...options });
}

function stopButton(id, then) {
  const stop = async () => {
    const body = "It gets no answer, and the next message in its conversation goes ahead.";
    if (!(await confirmDialog({ title: "Stop this turn?", body, action: "Stop" }))) return;
    await gateway.delete(`/v1/turns/${id}`);
    await then();
  };
  return button("Stop", stop, { small: true, icon: "stop" });
}

export function verdictNotice(turn, refresh) {
  const { verdict } = turn;
  const link = (label, target) => linkButton(label, target, { small: true });
  const actions = [
    verdict.dead_letter && retryButton(verdict.dead_letter, refresh),
    verdict.state === "approval" && link("Go to approvals", href("approvals")),
    verdict.state === "budget" && link("Go to settings", href("settings")),
    verdict.see && link(SEE[verdict.state] ?? "See what is ahead", turnHref(verdict.see)),
    turn.can_stop && stopButton(turn.id, refresh),
  ].filter(Boolean);
  const content = h(
    "div",
    { class: "verdict" },
    h("strong", {}, verdict.sentence),
    verdict.cause && h("p", { class: "text" }, verdict.cause),
    verdict.next_step ? h("p", {}, advice(verdict.next_step)) : null,
    actions.length > 0 && h("div", { class: "row" }, actions),
  );
  const element = notice(content, toneOf(verdict));
  // A page of old failures must not be read out as alarms.
  element.removeAttribute("role");
  return element;
}
