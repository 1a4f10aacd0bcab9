// A workflow drawn as its steps and branches, with the way that a run took.
import { h, svg } from "../../lib/dom.js";
import { duration, words } from "../../lib/format.js";
import { toneOf } from "../../lib/work.js";
import { ENDS, layOut } from "./layout.js";

// A graph that would have to be smaller than this scrolls instead.
const MIN_ZOOM = 0.65;

/** Where a line meets a step: to the side that it comes from, so that two arrows stay apart. */
function port(step, neighbour) {
  const reach = step.width / 2 - 18;
  return step.x + Math.max(-reach, Math.min(reach, (neighbour.x - step.x) * 0.6));
}

function drawRoute({ places, goesBack, label, branches }, isTaken) {
  const xs = places.map(({ x }) => x);
  xs[0] = port(places[0], places[1]);
  xs[xs.length - 1] = port(places.at(-1), places.at(-2));
  const [top, bottom] = [places[0].y + places[0].height, places.at(-1).y];
  const curves = places.slice(1).map(({ y, height }, index) => {
    const middle = (places[index].y + places[index].height + y) / 2;
    const through = index < places.length - 2 ? `v${height}` : "";
    return `C${xs[index]} ${middle} ${xs[index + 1]} ${middle} ${xs[index + 1]} ${y}${through}`;
  });
  const arrow = goesBack ? `M${xs[0]} ${top}l-4 7h8z` : `M${xs.at(-1)} ${bottom}l-4 -7h8z`;
  return svg(
    "g",
    { class: ["route", isTaken && "taken"] },
    svg("path", { class: "way", d: `M${xs[0]} ${top}${curves.join("")}` }),
    svg("path", { class: "arrow", d: arrow }),
    label && svg("text", { x: xs[1], y: places[1].y + 4 }, label, svg("title", {}, branches.join(", "))),
  );
}

function noteOn(step, passes) {
  if (!passes.length) return [step.uses ?? words(step.kind), step.asks && "asks first"];
  const { status, duration_ms: ms } = passes.at(-1);
  return [words(status), ms !== null && duration(ms / 1000), passes.length > 1 && `×${passes.length}`];
}

/** With a `run`, each step that it passed is a button that calls `onChoose(name)`. */
export function graph(outline, run, onChoose) {
  const { steps, routes, width, height } = layOut(outline);
  const passes = run?.steps ?? [];
  const isTaken = ({ from, branches }) => passes.some(({ step, branch }) => step === from && branches.includes(branch));
  const boxes = [...steps.values()].map((place) => {
    const { name } = place;
    const style = { left: `${place.x - place.width / 2}px`, top: `${place.y}px`, width: `${place.width}px`, height: `${place.height}px` };
    if (ENDS.includes(name)) {
      const isReached = routes.some((route) => route.to === name && isTaken(route));
      return h("div", { class: ["node", "ending", isReached && (name === "end" ? "good" : "bad")], style }, words(name));
    }
    const step = outline.find((each) => each.name === name);
    const own = passes.filter((pass) => pass.step === name);
    const note = [...noteOn(step, own), place.repeatsOn !== undefined && `↻ ${place.repeatsOn}`].filter(Boolean).join(" · ");
    const ways = Object.entries(step.routes).map(([branch, to]) => `on ${branch} to ${to}`);
    const content = [
      h("strong", { class: "truncate" }, name),
      h("small", { class: "truncate" }, note),
      h("span", { class: "visually-hidden" }, `${run && !own.length ? "Not reached. " : ""}Goes ${ways.join(", ")}.`),
    ];
    const shared = { style, title: `${name}: ${note}`, "data-key": name };
    if (!own.length) return h("div", { class: ["node", run && "unvisited"], ...shared }, content);
    return h("button", { type: "button", class: ["node", toneOf(own.at(-1).status)], onclick: () => onChoose(name), ...shared }, content);
  });
  const lines = routes.toSorted((a, b) => isTaken(a) - isTaken(b)).map((route) => drawRoute(route, isTaken(route)));
  const canvas = h("div", { class: "canvas", style: { width: `${width}px`, height: `${height}px` } }, svg("svg", { width, height, "aria-hidden": true }, lines), boxes);
  const element = h("div", { class: "graph", role: "group", "aria-label": "Graph of the steps", tabindex: 0 }, canvas);
  const fit = () => canvas.style.setProperty("zoom", Math.max(MIN_ZOOM, Math.min(1, (element.clientWidth - 8) / width)));
  // In the next frame, since fitting changes the size that is observed.
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(element);
  return element;
}
