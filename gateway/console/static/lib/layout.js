// The parts that pages are made of. A tone is good, warn, bad or accent; with none, it is grey.
import { copyButton } from "./buttons.js";
import { h } from "./dom.js";
import { NOTHING } from "./format.js";
import { icon } from "./icons.js";

/** `back` is { href, label }. */
export function pageHeader(title, { description, actions, back } = {}) {
  return h(
    "header",
    { class: "page-header" },
    back && h("a", { class: "back", href: back.href }, icon("back"), back.label),
    h("div", { class: "titles" }, h("h1", {}, title), description && h("p", { class: "muted" }, description)),
    actions && h("div", { class: "row" }, actions),
  );
}

/** card({ title, description, actions }, ...children). A table or an empty state in it reaches its edges. */
export function card({ title, description, actions, ...attributes } = {}, ...children) {
  const titles = h("div", { class: "titles" }, h("h2", {}, title), description && h("p", { class: "muted" }, description));
  return h(
    "section",
    { ...attributes, class: ["card", attributes.class].flat() },
    title && h("header", {}, titles, actions && h("div", { class: "row" }, actions)),
    children,
  );
}

/** `advice` says what to do next. */
export function emptyState(title, advice, { icon: name, action } = {}) {
  return h("div", { class: "empty" }, name && icon(name), h("h2", {}, title), h("p", {}, advice), action);
}

export function badge(text, tone) {
  return h("span", { class: ["badge", tone] }, text);
}

export function notice(content, tone) {
  const name = { good: "check", warn: "alert", bad: "alert" }[tone] ?? "info";
  return h("div", { class: ["notice", tone], role: tone === "bad" ? "alert" : null }, icon(name), h("div", {}, content));
}

/** From [label, value] pairs. A pair that is false is left out. */
export function facts(pairs) {
  const rows = pairs.filter(Boolean).map(([label, value]) => [h("dt", {}, label), h("dd", {}, value ?? NOTHING)]);
  return h("dl", { class: "facts" }, rows);
}

/** A headline figure. Put several in an element of the class "stats". */
export function stat(label, value, { note, tone } = {}) {
  return h("div", { class: ["stat", tone] }, h("span", {}, label), h("strong", {}, value), note && h("small", {}, note));
}

export function code(text) {
  return h("code", {}, text);
}

export function codeBlock(text, { copy = false } = {}) {
  return h("div", { class: "code-block" }, h("pre", { tabindex: 0 }, text), copy && copyButton(text));
}

/** Each tab is { id, label }. With an `href` it is a link; otherwise choosing it calls `onChoose(id)`. */
export function tabs(choices, current, onChoose) {
  const elements = choices.map(({ id, label, href }) => {
    const onclick = (event) => {
      for (const each of elements) each.setAttribute("aria-current", each === event.currentTarget);
      onChoose(id);
    };
    return h(href ? "a" : "button", { "aria-current": id === current, ...(href ? { href } : { type: "button", onclick }) }, label);
  });
  return h("nav", { class: "tabs", "aria-label": "Sections" }, elements);
}
