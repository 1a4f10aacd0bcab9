// A small chart over time. The plot stretches to its box and the words do not, so nothing need be measured.
import { fill, h, svg } from "../../lib/dom.js";

const HEIGHT = 120;
const MOVES = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
const HOUR = 3600;
const clock = (moment) => moment.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
const weekday = (moment) => moment.toLocaleDateString([], { weekday: "short" });

export function periodOf(point, { step_secs: step }) {
  const start = new Date(point.since);
  if (step <= 60) return clock(start);
  return `${weekday(start)} ${clock(start)} – ${clock(new Date(+start + step * 1000))}`;
}

/** The least round number that is no lower, and whose half is round too. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 4, 6, 8, 10].find((factor) => factor * power >= value) * power;
}

/** Round moments by the local clock, each with how far along it lies. */
function ticksOf({ points, step_secs: step }) {
  const [first, length] = [Date.parse(points[0].since) / 1000, points.length * step];
  const [every, label] = length <= HOUR ? [900, clock] : length <= 24 * HOUR ? [6 * HOUR, clock] : [24 * HOUR, weekday];
  const offset = new Date(first * 1000).getTimezoneOffset() * 60;
  const ticks = [];
  for (let at = Math.ceil((first - offset) / every) * every + offset; at < first + length; at += every) {
    ticks.push([(at - first) / length, label(new Date(at * 1000))]);
  }
  return ticks.filter(([share]) => share < 0.97);
}

function bars(points, measures, y) {
  return points.map((point, index) => {
    let below = 0;
    return measures.map(({ key, tone }) => {
      const height = point[key] && Math.max(HEIGHT - y(point[key]), 1.5);
      below += height;
      return height ? svg("rect", { class: ["mark", tone], x: index + 0.12, width: 0.76, y: HEIGHT - below, height }) : null;
    });
  });
}

/** A gap stays a gap. A point with no neighbour is a dot. */
function lines(points, measures, y) {
  return measures.map(({ key, tone }) => {
    const has = (index) => (points[index]?.[key] ?? null) !== null;
    const place = (index) => `${index + 0.5} ${y(points[index][key])}`;
    const alone = (index) => has(index) && !has(index - 1) && !has(index + 1);
    const path = points.map((_, index) => (has(index) ? `${has(index - 1) ? "L" : "M"}${place(index)}` : "")).join("");
    const dots = points.map((_, index) => (alone(index) ? `M${place(index)}h0.001` : "")).join("");
    return [svg("path", { class: ["line", tone], d: path }), svg("path", { class: ["line", "dots", tone], d: dots })];
  });
}

/** Each measure is { key, label, tone }. The result has `show(series)`, which keeps the focus and the chosen point. */
export function chart({ title, measures, format, least, asLines }) {
  let series, chosen = null;
  const cursor = svg("rect", { class: "cursor", y: 0, width: 1, height: HEIGHT });
  const drawing = svg("svg", { width: "100%", height: HEIGHT, "aria-hidden": true });
  const readout = h("div", { class: "readout" });
  const plot = h("div", { class: "plot", tabindex: 0, role: "slider", "aria-label": `${title} over time`, "aria-valuemin": 0 }, drawing);

  function choose(index) {
    const last = series.points.length - 1;
    chosen = index === null ? null : Math.max(0, Math.min(last, index));
    const point = series.points[chosen] ?? series.total;
    const period = chosen === null ? `Past ${series.span}` : periodOf(point, series);
    const said = measures.map(({ key, label }) => `${label} ${format(point[key])}`);
    cursor.setAttribute("x", chosen ?? 0);
    cursor.setAttribute("visibility", chosen === null ? "hidden" : "visible");
    Object.assign(plot, { ariaValueMax: last, ariaValueNow: chosen ?? last, ariaValueText: `${period}: ${said.join(", ")}` });
    const values = measures.map(({ key, label, tone }) => h("span", { class: ["key", tone] }, measures.length > 1 && `${label} `, h("strong", {}, format(point[key]))));
    fill(readout, values, h("span", { class: "period" }, period));
  }

  function follow({ clientX }) {
    const { left, width } = drawing.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * series.points.length));
  }
  plot.addEventListener("pointermove", follow);
  plot.addEventListener("pointerdown", follow);
  plot.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && choose(null));
  plot.addEventListener("focus", () => choose(chosen ?? Infinity));
  plot.addEventListener("blur", () => choose(null));
  plot.addEventListener("keydown", (event) => {
    if (!(event.key in MOVES)) return;
    event.preventDefault();
    choose((chosen ?? series.points.length) + MOVES[event.key]);
  });

  const element = h("figure", { class: "card chart" }, h("figcaption", {}, h("h3", {}, title), readout), plot);
  element.show = (latest) => {
    const { points } = (series = latest);
    const heights = points.map((point) => measures.map(({ key }) => point[key] ?? 0));
    const top = ceiling(Math.max(least, ...heights.map((each) => (asLines ? Math.max(...each) : each.reduce((a, b) => a + b)))));
    const y = (value) => HEIGHT * (1 - value / top);
    const levels = [0, top / 2, top].map((value) => [
      svg("line", { class: value ? "level" : "axis", x1: 0, x2: "100%", y1: y(value), y2: y(value) }),
      svg("text", { x: -8, y: y(value) + 4, "text-anchor": "end" }, value ? format(value) : "0"),
    ]);
    const ticks = ticksOf(series).map(([share, label]) => [
      svg("line", { class: "axis", x1: `${share * 100}%`, x2: `${share * 100}%`, y1: HEIGHT, y2: HEIGHT + 4 }),
      svg("text", { x: `${share * 100}%`, y: HEIGHT + 17, "text-anchor": "middle" }, label),
    ]);
    const stretched = { viewBox: `0 0 ${points.length} ${HEIGHT}`, preserveAspectRatio: "none" };
    fill(drawing, levels, ticks, svg("svg", stretched, cursor, (asLines ? lines : bars)(points, measures, y)));
    choose(chosen);
  };
  return element;
}
