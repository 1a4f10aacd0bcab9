// Text in which the gateway has written invisible characters as escapes.
import { h } from "./dom.js";

const ESCAPE = /(\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8}))/;
const MOST_MARKED = 500;

/** With each escape marked, so that it stands out. */
export function withEscapesMarked(text) {
  const parts = text.split(ESCAPE);
  const marked = parts.slice(0, 2 * MOST_MARKED).map((part, index) => (index % 2 ? h("mark", { class: "escape" }, part) : part));
  return [marked, parts.slice(2 * MOST_MARKED).join("")];
}

export const hasEscapes = (text) => ESCAPE.test(text);
