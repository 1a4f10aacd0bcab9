// The four charts, and the same figures as a table.
import { h } from "../../lib/dom.js";
import { count, duration, money, NOTHING } from "../../lib/format.js";
import { button, showDialog, table, tabs } from "../../lib/ui.js";
import { chart, periodOf } from "./chart.js";

export const SPANS = [{ id: "hour", label: "Hour" }, { id: "day", label: "Day" }, { id: "week", label: "Week" }];
const inSeconds = (ms) => (ms < 120_000 ? `${Number((ms / 1000).toPrecision(2))} s` : duration(ms / 1000));
const latency = (ms) => (ms === null ? NOTHING : ms < 1000 ? `${ms} ms` : inSeconds(ms));
const CHARTS = [
  { title: "Turns", format: count, least: 2, measures: [{ key: "turns", label: "Turns", tone: "accent" }] },
  {
    title: "Time to answer", format: latency, least: 100, asLines: true,
    measures: [{ key: "p50_ms", label: "p50", tone: "accent" }, { key: "p95_ms", label: "p95", tone: "warn" }],
  },
  {
    title: "Errors", format: count, least: 2,
    measures: [{ key: "failed_turns", label: "Failed turns", tone: "bad" }, { key: "other_failures", label: "Other work", tone: "grey" }],
  },
  { title: "Spend", format: money, least: 0.002, measures: [{ key: "cost_usd", label: "Cost", tone: "accent" }] },
];

function figures(series) {
  const measures = CHARTS.flatMap(({ measures, format }) => measures.map((measure) => ({ ...measure, format })));
  return table({
    label: "Activity",
    rows: series.points.filter((point) => measures.some(({ key }) => point[key])).reverse(),
    columns: [
      { label: "When", kind: "nowrap", cell: (point) => periodOf(point, series) },
      ...measures.map(({ key, label, format }) => ({ label, kind: "number", cell: (point) => format(point[key]) })),
    ],
    empty: h("p", { class: "muted" }, "Nothing happened in this time."),
  });
}

/** The result has `show(series)`. */
export function activity(span, onSpan) {
  let series;
  const charts = CHARTS.map(chart);
  const unpriced = h("p", { class: "hint" });
  const asTable = () => void showDialog({ title: `The past ${series.span}`, body: figures(series), wide: true });
  const heading = h("div", { class: "row heading" }, h("h2", {}, "Activity"), button("Show as a table", asTable, { kind: "quiet", small: true }), tabs(SPANS, span, onSpan));
  const element = h("section", { class: "stack activity" }, heading, h("div", { class: "grid" }, charts), unpriced);
  element.show = (latest) => {
    series = latest;
    for (const each of charts) each.show(series);
    unpriced.hidden = !series.total.unpriced_calls;
    unpriced.textContent = `Spend leaves out ${count(series.total.unpriced_calls, "model call")} whose price is unknown.`;
  };
  return element;
}
