// Form controls with their labels.
import { h, uniqueId } from "./dom.js";
import { icon } from "./icons.js";

const TYPING_MS = 250;

export function input(name, attributes) {
  return h("input", { name, type: "text", autocomplete: "off", ...attributes });
}

export function textarea(name, attributes) {
  return h("textarea", { name, rows: 5, ...attributes });
}

/** Each option is a value, or [value, label]. */
export function select(name, options, attributes) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h("select", { name, ...attributes }, pairs.map(([value, label]) => h("option", { value }, label)));
}

export function checkbox(name, label, attributes) {
  return h("label", { class: "checkbox" }, h("input", { name, type: "checkbox", ...attributes }), label);
}

export function field(label, control, hint) {
  control.id ||= uniqueId();
  const note = hint && h("p", { class: "hint", id: uniqueId() }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, note || null);
}

/** Searches after a pause in typing, or with `live: false` only on Enter and when it is emptied. */
export function searchBox(label, onSearch, { value = "", live = true } = {}) {
  let timer;
  const search = (event) => {
    event?.preventDefault();
    clearTimeout(timer);
    if (box.isConnected) onSearch(box.value.trim());
  };
  const oninput = () => {
    clearTimeout(timer);
    if (live || !box.value) timer = setTimeout(search, TYPING_MS);
  };
  const box = input("search", { type: "search", placeholder: label, "aria-label": label, value, oninput });
  return h("form", { class: "search", role: "search", onsubmit: search }, icon("search"), box);
}
