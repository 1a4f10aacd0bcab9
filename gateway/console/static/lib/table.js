// A table, whose rows become cards on a phone.
import { h } from "./dom.js";
import { NOTHING } from "./format.js";

/**
 * Each column is { label, cell(row), kind }. The kinds: "number", "nowrap", "wide" (takes the spare room) and
 * "actions" (its label is for screen readers). `key(row)` lets `fill` keep the focus; `empty` stands in for no rows.
 * The result has `addRows(rows)`, for the next page.
 */
export function table({ columns, rows, key, empty, label }) {
  if (!rows.length && empty) return empty;
  const heading = ({ label, kind }) =>
    h("th", { scope: "col", class: kind }, h("span", { class: kind === "actions" && "visually-hidden" }, label));
  const cell = (row, { label, kind, cell }) => h("td", { class: kind, "data-label": label }, h("div", {}, cell(row) ?? NOTHING));
  const line = (row) => h("tr", { "data-key": key?.(row) }, columns.map((column) => cell(row, column)));
  const body = h("tbody", {}, rows.map(line));
  const element = h("div", { class: "table" }, h("table", { "aria-label": label }, h("thead", {}, h("tr", {}, columns.map(heading))), body));
  element.addRows = (more) => body.append(...more.map(line));
  return element;
}
