// A turn's timeline: a row for each bar, on one scale.
import { h } from "../../lib/dom.js";
import { count, duration, money } from "../../lib/format.js";
import { turnHref } from "./verdict.js";

const RESULTS = { failed: "Failed", unknown: "Did not finish", open: "Goes on" };

export function spent({ input_tokens, output_tokens, cost_usd }) {
  const price = cost_usd === null ? "price unknown" : money(cost_usd);
  return `${count(input_tokens)} tokens in, ${count(output_tokens)} out · ${price}`;
}

export function waterfall(turn) {
  const bars = turn.timeline;
  const start = Math.min(...bars.map((bar) => bar.at_ms));
  const whole = Math.max(1, ...bars.map((bar) => bar.at_ms + bar.ms - start));
  const share = (ms) => `${(100 * ms) / whole}%`;
  const row = (bar) => {
    const notes = [bar.input_tokens !== null && spent(bar), bar.detail].filter(Boolean).join(" · ");
    const style = { "--from": share(bar.at_ms - start), "--for": share(bar.ms) };
    const title = `From ${duration((bar.at_ms - start) / 1000)}`;
    return h(
      "li",
      { class: [bar.inner && "inner", `kind-${bar.kind}`, `result-${bar.result}`] },
      h(
        "div",
        { class: "label" },
        bar.job ? h("a", { href: turnHref(bar.job) }, bar.label) : h("span", {}, bar.label),
        bar.result in RESULTS && h("span", { class: "visually-hidden" }, `. ${RESULTS[bar.result]}.`),
        notes ? h("small", {}, notes) : null,
      ),
      h("div", { class: "track", title }, h("span", { style })),
      h("span", { class: "took" }, duration(bar.ms / 1000)),
    );
  };
  return [
    turn.is_cut && h("p", { class: "muted" }, "This timeline grew too long, so its beginning was dropped."),
    h("ol", { class: "waterfall", "aria-label": "Timeline" }, bars.map(row)),
  ];
}
