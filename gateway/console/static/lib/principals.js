// Choosing a principal. Known names are suggested, and any other can be typed: a group may be on no list.
import { api } from "./api.js";
import { fill, h, uniqueId } from "./dom.js";
import { input } from "./fields.js";
import { icon } from "./icons.js";
import { href } from "./route.js";

const SUGGESTED = 20;
const TYPING_MS = 150;

/** A text box for a form: field("Principal", principalInput("principal")). `namedOnly` leaves out chats and hooks. */
export function principalInput(name, { namedOnly, ...attributes } = {}) {
  const list = h("datalist", { id: uniqueId() });
  let timer, latest;
  async function suggest(search) {
    latest = search;
    // The box works without suggestions, and the page reports an outage.
    const found = await api.get("/principals/names", { search, limit: SUGGESTED }).catch(() => null);
    if (!found || latest !== search || !box.isConnected) return;
    const offered = found.principals.filter((each) => !namedOnly || each.kind === "named");
    if (!list.isConnected) box.after(list);
    fill(list, offered.map((each) => h("option", { value: each.name })));
  }
  const box = input(name, { list: list.id, spellcheck: "false", autocapitalize: "none", maxlength: 512, ...attributes });
  box.addEventListener("focus", () => suggest(""));
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => suggest(box.value.trim()), TYPING_MS);
  });
  return box;
}

/** For a page's filter. Calls `onChoose(name)` on Enter, a chosen suggestion or leaving the box; "" if it is emptied. */
export function principalPicker(label, onChoose, { value = "", placeholder = label } = {}) {
  let chosen = value;
  const choose = (event) => {
    event.preventDefault();
    if (box.isConnected && box.value.trim() !== chosen) onChoose((chosen = box.value.trim()));
  };
  // A suggestion does not arrive as typing does.
  const oninput = (event) => (!box.value || [undefined, "insertReplacementText"].includes(event.inputType)) && choose(event);
  const box = principalInput("principal", { type: "search", "aria-label": label, placeholder, value, oninput, onchange: choose });
  return h("form", { class: "search", onsubmit: choose }, icon("people"), box);
}

/** A stored name as people write it: email:ada%40example.org is email:ada@example.org. */
export function readable(name) {
  return name.replaceAll("%40", "@").replaceAll("%2B", "+");
}

/** A name in brackets, such as the command line's, is nobody's. */
export function principalLink(name) {
  return name.startsWith("(") ? name : h("a", { href: href("people", { principal: name }) }, readable(name));
}
