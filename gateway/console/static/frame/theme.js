// The button that switches between light and dark.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function toggle() {
  const { dataset } = document.documentElement;
  const system = systemIsDark.matches ? "dark" : "light";
  const chosen = (dataset.theme === "system" ? system : dataset.theme) === "dark" ? "light" : "dark";
  // Choosing what the system has goes back to following it.
  dataset.theme = chosen === system ? "system" : chosen;
  localStorage.setItem("laneway.theme", dataset.theme);
}

export function themeButton() {
  const label = "Switch between light and dark";
  return h("button", { class: "button quiet icon-only", "aria-label": label, title: label, onclick: toggle }, icon("theme"));
}
