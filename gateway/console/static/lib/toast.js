// A short message that goes by itself.
import { h } from "./dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = { good: 4000, bad: 10000 };
export const toasts = h("div", { class: "toasts", role: "status" });

export function toast(message, tone = "good") {
  const element = h("div", { class: ["toast", tone] }, icon(tone === "bad" ? "alert" : "check"), h("span", {}, message));
  // A modal dialog covers everything outside it.
  (document.querySelector("dialog.dialog[open]") ?? document.body).append(toasts);
  toasts.replaceChildren(...[...toasts.children].slice(-2), element);
  setTimeout(() => element.remove(), SHOWN_MS[tone]);
}
