import { h } from "../lib/dom.js";

export function brand() {
  return h("div", { class: "brand" }, h("img", { src: new URL("../icon.svg", import.meta.url), alt: "" }), "Laneway");
}
