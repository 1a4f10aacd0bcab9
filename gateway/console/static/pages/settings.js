// The settings in force: where each comes from, changing the live ones, and the history of changes.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { badge, button, code, emptyState, href, notice, pageHeader, remember, searchBox, tabs, toast } from "../lib/ui.js";
import { GROUPS, groupOf } from "./settings/groups.js";
import { historyOf } from "./settings/history.js";
import { tableCards } from "./settings/tables.js";

export default async function (view) {
  const tab = [...GROUPS.map(({ id }) => id), "history"].find((id) => id === view.params.get("tab")) ?? GROUPS[0].id;
  const [spread, troubles, content] = [h("span", { role: "status" }), h("div", { class: "stack problem" }), h("div", { class: "stack" })];
  let words = view.params.get("q") ?? "";
  let now, changes;

  const isIdle = () => !content.querySelector("form") && !document.querySelector("dialog[open]");

  async function load(isWanted = () => true) {
    const loaded = await Promise.all([api.get("/settings"), tab === "history" ? api.get("/settings/history") : {}]);
    if (!isWanted()) return;
    [now, { changes }] = loaded;
    draw();
    await showSpread();
  }

  /** What the page's parts need in order to change something. */
  const desk = {
    now: () => now,
    async send(path, body) {
      const { change } = await api.post(path, body).catch(async (error) => {
        // The next try then counts as made in view of the other change.
        if (error.status === 409) now = await api.get("/settings");
        throw error;
      });
      await load();
      toast(change ? `Saved as version ${change.version}.` : "Nothing changed.");
    },
    change: (set, unset = []) => desk.send("/settings", { set, unset, seen: now.version }),
  };

  function draw() {
    if (words) {
      const wanted = words.toLowerCase().split(/\s+/);
      const found = now.settings.filter(({ key, description }) => wanted.every((word) => `${key} ${description}`.toLowerCase().includes(word)));
      const none = emptyState("No setting matches", "Try one word of its key or its description, such as “rate”.", { icon: "search" });
      return fill(content, found.length ? tableCards(found, desk) : none);
    }
    if (tab === "history") return fill(content, historyOf(changes, desk));
    const group = GROUPS.find(({ id }) => id === tab);
    const rows = now.settings.filter((row) => groupOf(row) === group);
    const lead = h("div", { class: "lead" }, h("p", { class: "muted" }, group.about), group.add && button(group.add.label, () => group.add.open(desk), { icon: "plus" }));
    const lacking = group.lacking?.(rows);
    return fill(content, lead, lacking && emptyState(...lacking, { icon: "settings" }), tableCards(rows, desk, group.tables));
  }

  let shownSpread;
  async function showSpread() {
    const { version, replicas } = await api.get("/settings/replicas");
    // Another operator's change must not wipe what is being typed here.
    if (version > now.version && isIdle()) return load(isIdle);
    const behind = replicas.filter((each) => each.version !== version);
    const signature = JSON.stringify([version, replicas]);
    if (signature === shownSpread) return;
    shownSpread = signature;
    const reach = `Version ${version} on ${replicas.length - behind.length} of ${count(replicas.length, "replica")}`;
    const names = replicas.map((each) => `${each.replica}: version ${each.version}`).join("\n");
    fill(spread, h("span", { title: names }, version ? badge(reach, behind.length ? "warn" : "good") : badge("Nothing changed live")));
    fill(troubles, replicas.filter(({ fault }) => fault).map(misfit));
  }

  function onSearch(typed) {
    words = typed;
    remember({ q: typed });
    draw();
  }

  const choices = [...GROUPS, { id: "history", label: "History" }].map(({ id, label }) => ({ id, label, href: href("settings", { tab: id }) }));
  await load();
  fill(
    view.root,
    pageHeader("Settings", { description: "A change here outranks config.toml, and reaches every replica without a restart.", actions: spread }),
    troubles,
    searchBox("Search all settings", onSearch, { value: words }),
    tabs(choices, tab),
    content,
  );
  view.root.querySelector(".tabs [aria-current=true]").scrollIntoView({ block: "nearest", inline: "center" });
  view.every(2, showSpread);
}

function misfit({ replica, fault }) {
  const advice = ["Revert the change under ", h("a", { href: href("settings", { tab: "history" }) }, "History"), ", or run ", code("laneway config unset KEY"), "."];
  return notice([h("strong", {}, `The live settings do not fit the file of ${replica}, so it keeps its last good ones.`), h("p", { class: "fault" }, fault), h("p", {}, advice)], "warn");
}
