// How a principal is described, in the list and on its own page.
import { money, words } from "../../lib/format.js";
import { badge } from "../../lib/ui.js";

export const KINDS = { named: "Person or program", chat: "Chat identity", group: "Group chat", hook: "Hook" };

export const roleBadge = ({ role }) => role && badge(words(role), role === "owner" && "accent");

/** A model with no known price adds nothing to the sum. */
export function cost({ priced_usd: usd, unpriced_calls: unpriced }) {
  if (!unpriced) return money(usd);
  return usd ? `over ${money(usd)}` : "Unpriced";
}

export function admission({ approved, in_config: inConfig }) {
  return [approved && "Approved", inConfig && "Listed in the config"].filter(Boolean).join(" · ") || null;
}
