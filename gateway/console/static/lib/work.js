// What the pages of schedules, workflow runs and reasoning runs share.
import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { words } from "./format.js";
import { badge, button, emptyState, remember, searchBox, toast } from "./ui.js";

const [PAGE, MOST] = [50, 500];
const [POLL_SECS, MOST_SKIPPED] = [2, 15];
const TONES = {
  good: ["done", "active"],
  accent: ["running", "queued", "stopping"],
  warn: ["waiting", "asking", "awaiting_approval", "paused", "missed", "stuck", "limited", "unanswered"],
  bad: ["failed"],
};

export const toneOf = (status) => Object.keys(TONES).find((tone) => TONES[tone].includes(status));

export const statusBadge = (status) => badge(words(status), toneOf(status));

/** Chat identities are stored with their parts quoted. */
export function nameOf(principal) {
  try {
    return decodeURIComponent(principal);
  } catch {
    return principal;
  }
}

/**
 * Draws what `load` gives into the element that it returns, which has `refresh()`. Each read is audited, so it
 * reads again by itself only while `isLive` holds of the last answer, and less often while nothing changes.
 */
export async function followed(view, { load, draw, isLive }) {
  const element = h("div", { class: "stack" });
  let latest, asked = 0, unchanged = 0, skipped = 0;
  async function read(isPoll) {
    const number = ++asked;
    const answer = await load();
    if (number !== asked) return;
    skipped = 0;
    unchanged = isPoll && JSON.stringify(answer) === JSON.stringify(latest) ? unchanged + 1 : 0;
    if (!unchanged) fill(element, draw((latest = answer), element.refresh));
  }
  element.refresh = () => read(false);
  await element.refresh();
  view.every(POLL_SECS, () => isLive(latest) && ++skipped >= Math.min(unchanged, MOST_SKIPPED) && read(true));
  return element;
}

/** Everyone's rows at `path`, under `name`, with a filter by principal. `draw(rows, refresh)` makes the table. */
export async function workList(view, { path, name, query, draw, isLive, empty }) {
  let [principal, limit] = [view.params.get("principal") ?? "", PAGE];
  const narrow = (typed) => {
    remember({ principal: (principal = typed) });
    list.refresh().catch((error) => toast(error.message, "bad"));
  };
  const filter = searchBox("Only this principal", narrow, { value: principal, live: false });
  const showMore = () => {
    limit = Math.min(limit * 2, MOST);
    return list.refresh();
  };
  const list = await followed(view, {
    load: () => api.get(path, { ...query, principal, limit }),
    isLive: (answer) => answer[name].some(isLive),
    draw({ [name]: rows, more }, refresh) {
      filter.hidden = !rows.length && !principal && !filter.contains(document.activeElement);
      if (!rows.length) return principal ? emptyState("Nothing found", "Type a principal's whole name, or empty the box.", { icon: "search" }) : empty;
      const rest = limit < MOST ? button("Show more", showMore) : h("p", { class: "muted" }, "For older ones, name a principal.");
      return [draw(rows, refresh), more && h("div", { class: "more" }, rest)];
    },
  });
  return h("div", { class: "stack" }, filter, list);
}
