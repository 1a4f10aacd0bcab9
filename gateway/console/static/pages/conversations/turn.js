// One turn, within its conversation or on a page of its own.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { duration, time, when, words } from "../../lib/format.js";
import { card, code, copyButton, emptyState, href, linkButton, pageHeader } from "../../lib/ui.js";
import { goesOn, turnHref, verdictBadge, verdictNotice } from "./verdict.js";
import { spent, waterfall } from "./waterfall.js";

export const BACK = { href: href("conversations"), label: "Conversations" };
export const POLL_SECS = 2;
const NO_TIMELINE = "Only the transcript has this turn: its timings have expired, or it was imported or forked.";
const KINDS = { turn: "Turn", chat_turn: "Turn", sub_turn: "Sub-agent's turn", chat_sub_turn: "Sub-agent's turn" };

export const kindInWords = (kind) => KINDS[kind] ?? words(kind);

function said(who, text, kind) {
  return text ? h("div", { class: ["said", kind] }, h("span", { class: "muted" }, who), h("p", { class: "text", tabindex: text.length > 600 && 0 }, text)) : null;
}

/** `opened` remembers, by turn, whether its timeline was opened or closed. */
export function turnCard(turn, refresh, opened) {
  const isPlain = turn.verdict.state === "answered";
  const totals = [turn.ms !== null && duration(turn.ms / 1000), turn.input_tokens > 0 && spent(turn), turn.skills.join(", ")];
  const details = h(
    "details",
    { open: opened.get(turn.id) ?? !isPlain },
    h(
      "summary",
      { "aria-label": "Timeline", onclick: () => opened.set(turn.id, !details.open) },
      "Timeline ",
      h("span", { class: "muted" }, totals.filter(Boolean).join(" · ")),
    ),
    turn.timeline ? waterfall(turn) : h("p", { class: "muted" }, NO_TIMELINE),
    isPlain && h("p", { class: "muted" }, `${turn.verdict.sentence} ${turn.verdict.next_step.replaceAll("`", "")}`),
    turn.id ? h("div", { class: "row muted" }, "Id", code(turn.id), copyButton(turn.id, "Copy the id")) : null,
  );
  return card(
    { class: "turn", "data-key": turn.id },
    h("div", { class: "row turn-head" }, verdictBadge(turn.verdict), h("span", { class: "muted" }, when(turn.at))),
    said(turn.kind === "delivery" ? "To send" : turn.principal, turn.message, "asked"),
    said("Agent", turn.answer),
    !isPlain && verdictNotice(turn, refresh),
    details,
  );
}

export function gone(root, title, error) {
  if (error.status !== 404) throw error;
  fill(root, pageHeader(title, { back: BACK }), emptyState("Nothing is stored for it", error.message.replaceAll("`", ""), { icon: "search" }));
}

export async function showTurn({ root, params, every }) {
  const id = params.get("turn");
  const opened = new Map();
  let turn;
  async function refresh() {
    turn = await api.get(`/turns/${encodeURIComponent(id)}`);
    if (!opened.size) opened.set(turn.id, true);
    const actions = [
      turn.part_of && linkButton("See what started it", turnHref(turn.part_of)),
      turn.conversation && linkButton("Open the conversation", href("conversations", { id: turn.conversation })),
    ];
    const header = pageHeader(kindInWords(turn.kind), { back: BACK, description: `${turn.principal} · ${time(turn.at)}`, actions });
    fill(root, header, turnCard(turn, refresh, opened));
  }
  try {
    await refresh();
  } catch (error) {
    return gone(root, "Turn", error);
  }
  every(POLL_SECS, () => goesOn(turn) && refresh());
}
