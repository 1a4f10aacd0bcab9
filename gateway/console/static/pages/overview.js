// The whole deployment at a glance.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { badge, card, code, href, icon, linkButton, pageHeader, remember, setWaiting, stat, toast } from "../lib/ui.js";
import { activity, SPANS } from "./overview/activity.js";
import { channels, providers, replicas } from "./overview/parts.js";

const TONES = { fault: "bad", warning: "warn", waiting: "accent" };
const PLACES = {
  dead_letters: ["Review", "dead-letters"],
  approvals: ["Review", "approvals"],
  pairing_requests: ["Review", "pairing"],
  settings_left_out: ["Open the settings", "settings"],
  no_provider: ["Open the settings", "settings"],
};

function attention(concerns) {
  const item = ({ code: name, severity, message, command }) => {
    const [label, page] = PLACES[name] ?? [];
    const next = page ? linkButton(label, href(page), { small: true }) : code(command);
    return h("li", { class: TONES[severity], "data-key": name }, icon(severity === "waiting" ? "info" : "alert"), h("span", { class: "text" }, message), next);
  };
  return concerns.length > 0 && card({ title: "Needs attention" }, h("ul", { class: "items" }, concerns.map(item)));
}

function firstSteps({ providers, channels }) {
  const steps = [
    [providers.length, "Set up a model", ["Add a provider in the settings, or run ", code("laneway onboard"), "."], ["Settings", "settings"]],
    [false, "Send a first message", "Its time and cost then show on this page.", ["Chat", "chat"]],
    [channels.length, "Connect a chat platform", [code("laneway onboard"), " can add Telegram. The others go in the config file."]],
  ];
  const next = steps.findIndex(([isDone]) => !isDone);
  const item = ([isDone, title, advice, place], index) =>
    h(
      "li",
      { class: isDone && "good" },
      isDone ? icon("check") : h("span", { class: "ordinal" }, index + 1),
      h("span", {}, h("strong", {}, title), !isDone && h("div", { class: "muted" }, advice)),
      isDone ? badge("Done", "good") : place && linkButton(place[0], href(place[1]), { small: true, kind: index === next && "primary" }),
    );
  return card({ title: "Get started" }, h("ol", { class: "items" }, steps.map(item)));
}

function figures({ replicas, queue }) {
  const workers = replicas.filter((each) => each.state === "serving" && each.capacity && each.pools.length);
  const busyPools = queue.pools.filter((pool) => pool.waiting).map((pool) => `${pool.name} ${count(pool.waiting)}`);
  return h(
    "div",
    { class: "stats" },
    stat("Replicas", count(replicas.length), { note: `${count(workers.length)} taking work`, tone: !workers.length && "bad" }),
    stat("Running", count(queue.running), { note: `of ${count(workers.reduce((sum, each) => sum + each.capacity, 0))} at once` }),
    stat("Queued", count(queue.waiting), { note: queue.pools.length > 1 && busyPools.length ? busyPools.join(", ") : "waiting for a worker" }),
    stat("Oldest wait", queue.oldest_secs ? duration(queue.oldest_secs) : "None", { note: "in the queue" }),
  );
}

export default async function (view) {
  let span = SPANS.find(({ id }) => id === view.params.get("span"))?.id ?? "hour";
  const [verdict, top, bottom] = [h("span"), h("div", { class: "stack" }), h("div", { class: "stack" })];
  const charts = activity(span, (chosen) => {
    remember({ span: (span = chosen) });
    refresh().catch((error) => toast(error.message, "bad"));
  });

  async function refresh() {
    const now = await api.get("/overview", { span });
    if (now.activity.span !== span) return;
    // The steps already say that there is no provider.
    const concerns = now.attention.filter(({ code }) => !(now.idle && code === "no_provider"));
    fill(verdict, !now.attention.length && badge("Nothing needs attention", "good"));
    fill(top, attention(concerns), now.idle && firstSteps(now), figures(now));
    charts.show(now.activity);
    charts.hidden = now.idle && span === "hour" && !now.activity.total.other_failures && !now.activity.total.cost_usd;
    fill(bottom, replicas(now), h("div", { class: "grid" }, providers(now), channels(now)));
    for (const name of ["approvals", "pairing_requests", "dead_letters"]) setWaiting(PLACES[name][1], now[name]);
  }

  await refresh();
  fill(view.root, pageHeader("Overview", { description: "The whole deployment, over all its replicas.", actions: verdict }), top, charts, bottom);
  view.every(5, refresh);
}
