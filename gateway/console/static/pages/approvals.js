import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { hasEscapes, withEscapesMarked } from "../lib/escapes.js";
import { count, duration } from "../lib/format.js";
import { principalLink, readable } from "../lib/principals.js";
import { badge, button, card, confirmDialog, emptyState, href, linkButton, notice, pageHeader, setWaiting, toast } from "../lib/ui.js";

const SHOWN_AT_ONCE = 20;
const SOON_SECS = 60;
const SETTLING_MS = 700;

export default async function ({ root, every }) {
  const list = h("div", { class: "stack", tabindex: -1 });
  const rest = h("div");
  // A request is read once, since each reading is audited. Its card then stays, with its scrolling and focus.
  const cards = new Map();
  let most = SHOWN_AT_ONCE;
  let settling;

  /** The next request slides into the gap, where it must not catch a click that was meant for the last. */
  function settle() {
    list.classList.add("settling");
    clearTimeout(settling);
    settling = setTimeout(() => list.classList.remove("settling"), SETTLING_MS);
  }

  async function load() {
    const { approvals } = await api.get("/approvals");
    setWaiting("approvals", approvals.length);
    // New ones go last, so that no other request moves under a pointer that is about to approve.
    const fresh = approvals.filter((each) => !cards.has(each.request_id)).slice(0, Math.max(0, most - cards.size));
    const wholes = await Promise.all(fresh.map(readWhole));
    for (const whole of wholes.filter((each) => each && !cards.has(each.request.request_id))) {
      cards.set(whole.request.request_id, list.appendChild(requestCard(whole, load)));
    }
    const secsLeft = new Map(approvals.map((each) => [each.request_id, each.timeout_secs]));
    for (const [id, element] of cards) {
      if (secsLeft.has(id)) element.showTimeLeft(secsLeft.get(id));
      else {
        if (element.contains(document.activeElement)) list.focus({ preventScroll: true });
        element.remove();
        settle();
        cards.delete(id);
      }
    }
    const unshown = approvals.length - cards.size;
    const showMore = () => ((most += SHOWN_AT_ONCE), load());
    list.classList.toggle("visually-hidden", !cards.size);
    fill(rest, !approvals.length && nothingWaits(), unshown > 0 && h("div", { class: "more" }, button("Show more", showMore)));
  }

  root.append(pageHeader("Approvals", { description: "Skill calls that wait for an owner. One that nobody answers in time is denied." }), list, rest);
  await load();
  every(2, load);
}

function readWhole({ request_id: id }) {
  return api.get(`/approvals/${id}`).catch((error) => {
    if (error.status !== 404) throw error;
  });
}

function nothingWaits() {
  const advice = "When a skill needs an owner's approval, its request appears here. The skills page shows which ones ask.";
  return emptyState("Nothing is waiting", advice, { icon: "approvals", action: linkButton("See the skills", href("skills")) });
}

function requestCard({ request, arguments: given }, refresh) {
  async function answer(decision) {
    try {
      toast((await api.post(`/approvals/${request.request_id}`, { decision })).message);
    } finally {
      await refresh();
    }
  }
  async function always() {
    const body = `For the rest of that session, ${readable(request.principal)} can run it with any arguments, and nobody is asked.`;
    if (await confirmDialog({ title: `Always allow ${request.tool}?`, body, action: "Always allow", danger: false })) await answer("always");
  }
  const timeLeft = h("span");
  const description = [request.by_program ? "Asked by a client of " : "Asked by the agent for ", principalLink(request.principal)];
  const element = card(
    { title: request.tool, description, actions: timeLeft, "aria-label": `Request for ${request.tool}` },
    given.length ? h("dl", { class: "arguments" }, given.map(argument)) : h("p", { class: "muted" }, "It has no arguments."),
    given.some(({ name, text }) => hasEscapes(name + text)) && notice("The marked escapes can stand for characters that are invisible or reorder text.", "warn"),
    h(
      "div",
      { class: "row" },
      button("Approve", () => answer("approve"), { kind: "primary" }),
      button("Deny", () => answer("deny"), { kind: "danger" }),
      request.may_stand && button("Always allow", always, { kind: "quiet" }),
    ),
  );
  element.showTimeLeft = (secs) => fill(timeLeft, badge(`${duration(secs)} left`, secs <= SOON_SECS && "warn"));
  return element;
}

function argument({ name, text }) {
  const lines = text.split("\n").length;
  const size = (lines > 12 || text.length > 600) && h("small", { class: "muted" }, ` · ${count(lines, "line")}, ${count(text.length, "character")}`);
  return [h("dt", {}, withEscapesMarked(name), size), h("dd", { class: "mono" }, withEscapesMarked(text))];
}
