// The sidebar, which is a drawer on a phone.
import { h } from "../lib/dom.js";
import { button, href, icon, waitingBadge } from "../lib/ui.js";
import { brand } from "./brand.js";
import { themeButton } from "./theme.js";

const GROUPS = [
  [null, { overview: "Overview", chat: "Chat", conversations: "Conversations" }],
  ["Waiting", { approvals: "Approvals", pairing: "Pairing", "dead-letters": "Dead letters" }],
  ["Agent", { memory: "Memory", knowledge: "Knowledge", persona: "Persona", skills: "Skills" }],
  ["Automation", { schedules: "Schedules", workflows: "Workflows", reasoning: "Reasoning" }],
  ["Gateway", { people: "People", audit: "Audit log", settings: "Settings" }],
];
export const TITLES = new Map(GROUPS.flatMap(([, pages]) => Object.entries(pages)));

function entry([page, title]) {
  return h("li", {}, h("a", { href: href(page), "data-page": page }, icon(page), h("span", {}, title), waitingBadge(page)));
}

export function navigation(session, signOut, main) {
  const groups = GROUPS.map(([name, pages]) => [
    name && h("p", { class: "group", "aria-hidden": true }, name),
    h("ul", { "aria-label": name }, Object.entries(pages).map(entry)),
  ]);
  const footer = h(
    "footer",
    {},
    h("span", { class: "truncate", title: `Signed in as ${session.principal}` }, session.principal),
    themeButton(),
    button("Sign out", signOut, { kind: "quiet", icon: "sign-out", iconOnly: true }),
  );
  const sidebar = h("aside", { class: "sidebar" }, brand(), h("nav", { "aria-label": "Pages" }, groups), footer);
  const menu = button("Menu", () => setOpen(true), { kind: "quiet", icon: "menu", iconOnly: true, "aria-expanded": false });
  const topBar = h("div", { class: "top-bar" }, menu, brand());
  const scrim = h("div", { class: "scrim", onclick: () => setOpen(false) });

  function setOpen(isOpen) {
    if (sidebar.classList.contains("open") === isOpen) return;
    sidebar.classList.toggle("open", isOpen);
    menu.ariaExpanded = main.inert = topBar.inert = isOpen;
    (isOpen ? (sidebar.querySelector("[aria-current=page]") ?? sidebar.querySelector("a")) : menu).focus();
  }
  sidebar.addEventListener("keydown", (event) => event.key === "Escape" && setOpen(false));
  sidebar.addEventListener("click", (event) => event.target.closest("a") && setOpen(false));
  matchMedia("(max-width: 860px)").addEventListener("change", () => setOpen(false));

  function markCurrent(page) {
    for (const link of sidebar.querySelectorAll("[data-page]")) link.ariaCurrent = link.dataset.page === page ? "page" : null;
  }
  return { elements: [topBar, sidebar, scrim], markCurrent };
}
