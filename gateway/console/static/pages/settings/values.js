// Settings' values and descriptions, in words.
import { h } from "../../lib/dom.js";
import { code } from "../../lib/ui.js";

const MOST_SHOWN = 12;
const muted = (text) => h("span", { class: "muted" }, text);

export function valueOf(value) {
  if (value === null || value === "") return muted("Not set");
  if (value === "(hidden)") return "Set, and hidden";
  if (typeof value === "boolean") return value ? "On" : "Off";
  if (typeof value === "number") return value.toLocaleString([], { maximumFractionDigits: 10, useGrouping: "min2" });
  if (typeof value === "string") return value;
  const items = Array.isArray(value) ? value : Object.entries(value).map(([name, each]) => `${name} = ${JSON.stringify(each)}`);
  if (!items.length) return muted("None");
  if (typeof items[0] === "object") return items.map(ruleInWords).join("\n");
  return items.slice(0, MOST_SHOWN).join(", ") + (items.length > MOST_SHOWN ? ` and ${items.length - MOST_SHOWN} more` : "");
}

function ruleInWords({ agent, pattern, channel = [], sender = [] }) {
  const [channels, senders] = [channel, sender].map((each) => [each].flat().join(", "));
  return `${[pattern && `/${pattern}/`, channels && `in ${channels}`, senders && `from ${senders}`].filter(Boolean).join(" ")} → ${agent}`;
}

/** A description is Markdown for the manual: its code stays code, and its links become their text. */
export function described(text) {
  return text.replace(/\[([^\]]+)\]\([^)]+\)/g, "$1").split("`").map((part, place) => (place % 2 ? code(part) : part));
}
