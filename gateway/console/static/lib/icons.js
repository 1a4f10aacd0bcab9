// Line icons on a grid of 24.
import { svg } from "./dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const RING = circle(12, 12, 9);
const PATHS = {
  overview: "M4 4v16h16M8 15l4-5 3 3 5-7",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  conversations: "M3 4h13v9H8l-3 3v-3H3zM19 9h2v9h-2v3l-3-3h-6v-2",
  approvals: "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4",
  pairing: `${circle(10, 8, 3.5)}M3 20c0-4 3-6 7-6 1.5 0 3 .3 4 1M18 14v6M15 17h6`,
  "dead-letters": "M21 12V5H3v13h10M3 6l9 7 9-7M17 16l4 4M21 16l-4 4",
  people: `${circle(9, 8, 3.5)}M2 20c0-4 3-6 7-6s7 2 7 6M16 4.7a3.5 3.5 0 0 1 0 6.6M19 15c2 1 3 2.5 3 5`,
  memory: "M6 3h12v18l-6-4-6 4z",
  knowledge: "M12 6C10 4.5 7 4 3 4v14c4 0 7 .5 9 2 2-1.5 5-2 9-2V4c-4 0-7 .5-9 2v14",
  persona: `${RING}M9 10v.1M15 10v.1M8.5 14.5c2 2 5 2 7 0`,
  skills: "M13 3 5 14h6l-1 7 9-11h-6z",
  schedules: `${RING}M12 7v5l3 2`,
  workflows: "M3 4h7v6H3zM14 14h7v6h-7zM6.5 10v7H14",
  reasoning: "M9 17c0-3-3-4-3-8a6 6 0 0 1 12 0c0 4-3 5-3 8zM10 21h4",
  audit: "M5 3h14v18H5zM9 8h6M9 12h6M9 16h3",
  settings: `M4 7h8M18 7h2M4 17h2M12 17h8${circle(15, 7, 2.5)}${circle(9, 17, 2.5)}`,
  theme: `${RING}M12 3v18M12 8h8M12 12h9M12 16h8`,
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6 6 18",
  "sign-out": "M10 4H4v16h6M9 12h12M17 8l4 4-4 4",
  search: `${circle(11, 11, 6.5)}M16 16l5 5`,
  plus: "M12 5v14M5 12h14",
  check: "M5 13l4 4L19 7",
  alert: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
  info: `${RING}M12 11v5M12 8v.1`,
  back: "M14 6l-6 6 6 6",
  next: "M10 6l6 6-6 6",
  retry: "M20 12a8 8 0 1 1-3-6.2L20 8M20 3v5h-5",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  edit: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M5 5h14v14H5z",
};

export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
