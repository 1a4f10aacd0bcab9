// The replicas, providers and channels.
import { h } from "../../lib/dom.js";
import { count, duration, words } from "../../lib/format.js";
import { badge, card, code, emptyState, href, linkButton, table } from "../../lib/ui.js";

const TONES = { serving: "good", ok: "good", draining: "warn", starting: "warn", silent: "bad", down: "bad" };
const named = (name, note) => [h("div", {}, name), h("small", { class: "muted" }, note)];

export function replicas({ replicas: rows }) {
  const columns = [
    { label: "Replica", cell: (row) => named(row.replica, `Version ${row.version}`) },
    { label: "State", cell: (row) => badge(words(row.state), TONES[row.state]) },
    { label: "Role", cell: (row) => ({ all: "Edge and worker" })[row.role] ?? words(row.role) },
    { label: "Pools", cell: (row) => row.pools.join(", ") || null },
    { label: "Jobs", kind: "number", cell: (row) => `${count(row.turns)} of ${count(row.capacity)}` },
    { label: "Open calls", kind: "number", cell: (row) => count(row.open_calls) },
    { label: "Up for", kind: "number", cell: (row) => duration(Math.max(row.uptime_secs, 1)) },
  ];
  return card({ title: "Replicas" }, table({ label: "Replicas", columns, rows }));
}

function coolingOf({ cooling, keys }) {
  if (!cooling.length) return badge("Ready", "good");
  const why = ({ key, failure, secs }) => `${keys > 1 ? `Key ${key}: ` : ""}${words(failure)}, ${duration(secs)} left`;
  const label = cooling.length < keys ? `${cooling.length} of ${keys} keys cooling` : "Cooling down";
  return [badge(label, "warn"), cooling.map((each) => h("div", { class: "hint" }, why(each)))];
}

export function providers({ providers: rows }) {
  const columns = [
    { label: "Provider", cell: (row) => named(row.name, [row.model, ...row.used_for].join(" · ")) },
    { label: "State", cell: coolingOf },
    { label: "Today", kind: "number", cell: (row) => named(count(row.requests_today, "call"), count(row.tokens_today, "token")) },
  ];
  const action = linkButton("Open the settings", href("settings"));
  const empty = emptyState("No provider", ["Add one in the settings, or run ", code("laneway onboard"), "."], { action });
  return card({ title: "Providers" }, table({ label: "Providers", columns, rows, empty }));
}

function healthOf(row) {
  const troubles = [
    row.error,
    row.send_error && `A send failed ${duration(Math.max(row.send_failed_secs_ago, 1))} ago: ${row.send_error}`,
    row.bad_signature_secs_ago !== null && `A signature was refused ${duration(Math.max(row.bad_signature_secs_ago, 1))} ago.`,
  ];
  const label = row.status === "ok" ? "Listening" : words(row.status);
  return [badge(label, TONES[row.status]), troubles.filter(Boolean).map((each) => h("div", { class: "hint text" }, each))];
}

export function channels({ channels: rows }) {
  const columns = [
    { label: "Channel", cell: (row) => named(row.name, row.name === row.kind ? row.replica : words(row.kind)) },
    { label: "State", cell: healthOf },
    { label: "Restarts", kind: "number", cell: (row) => count(row.restarts) },
  ];
  const advice = ["To answer on Telegram, WhatsApp, Slack, Discord or email, add a table such as ", code("[channels.telegram]"), " to the config file."];
  return card({ title: "Channels" }, table({ label: "Channels", columns, rows, empty: emptyState("No chat channel", advice) }));
}
