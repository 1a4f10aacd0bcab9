// The counts beside the navigation's entries.
import { h } from "./dom.js";

const badges = new Map();

export function waitingBadge(page) {
  if (!badges.has(page)) badges.set(page, h("span", { class: "waiting", hidden: true }));
  return badges.get(page);
}

/** A page calls this whenever it has loaded its list. */
export function setWaiting(page, count) {
  const badge = waitingBadge(page);
  badge.hidden = !count;
  badge.replaceChildren(count > 99 ? "99+" : String(count), h("span", { class: "visually-hidden" }, " waiting"));
}
