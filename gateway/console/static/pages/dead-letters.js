// Turns and deliveries that failed, to retry or to drop.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { when } from "../lib/format.js";
import { button, confirmDialog, emptyState, linkButton, pageHeader, setWaiting, table, toast } from "../lib/ui.js";
import { kindInWords } from "./conversations/turn.js";
import { advice, retryButton, turnHref } from "./conversations/verdict.js";

const POLL_SECS = 10;
const LIMITS = [100, 300, 1000];
const DESCRIPTION = "Turns and deliveries that failed. A retry repeats no finished skill call, and no part that was sent.";

export default async function deadLetters({ root, every }) {
  const list = h("div", { class: "stack" });
  let limit = LIMITS[0];

  async function drop({ id }) {
    const body = "It leaves this list, and cannot be retried from here again.";
    if (!(await confirmDialog({ title: "Drop this dead letter?", body, action: "Drop" }))) return;
    await api.delete(`/dead-letters/${id}`);
    toast("Dropped.");
    await load();
  }

  const what = (row) => [
    h("div", { class: "text clamp" }, row.text || kindInWords(row.kind)),
    h("small", { class: "muted text" }, `${kindInWords(row.kind)} · ${row.principal}`),
  ];
  const why = ({ verdict }) => [
    h("div", {}, verdict.sentence),
    verdict.cause && h("div", { class: "text clamp", title: verdict.cause }, verdict.cause),
    h("small", { class: "muted" }, advice(verdict.next_step)),
  ];
  const actions = (row) => [
    linkButton("Timeline", turnHref(row.id), { kind: "quiet", small: true }),
    retryButton(row.id, load),
    button("Drop", () => drop(row), { kind: "danger", small: true }),
  ];
  const columns = [
    { label: "Message", cell: what },
    { label: "Why", kind: "wide", cell: why },
    { label: "Failed", kind: "nowrap", cell: (row) => when(row.failed_at) },
    { label: "Actions", kind: "actions", cell: actions },
  ];

  async function load() {
    const { dead_letters: rows, more } = await api.get("/dead-letters", { limit });
    const next = LIMITS.find((each) => each > limit);
    const showMore = () => ((limit = next), load());
    const empty = emptyState("Nothing has failed", "A turn or a delivery that fails will wait here for you to retry it.", { icon: "check" });
    setWaiting("dead-letters", rows.length);
    fill(
      list,
      table({ label: "Dead letters", rows, key: (row) => row.id, columns, empty }),
      more && h("div", { class: "more" }, next ? button("Show more", showMore) : "Older ones show once these are dealt with."),
    );
  }

  await load();
  fill(root, pageHeader("Dead letters", { description: DESCRIPTION }), list);
  every(POLL_SECS, load);
}
