// Draws the page that the address names.
import { fill, h } from "../lib/dom.js";
import { button, currentRoute, emptyState, href, linkButton, notice } from "../lib/ui.js";
import { TITLES } from "./navigation.js";
import { poll } from "./polling.js";

const FIRST_PAGE = "overview";

export function showPages(main, session, markCurrent, sessionSignal) {
  const stale = h("div", { class: "stale" });
  const holder = h("div", { class: "holder" });
  main.append(stale, holder);
  let visit;

  function report(error) {
    fill(stale, error && notice(`This page may be out of date. ${error.message}`, "warn"));
    if (error && error.status === undefined) reportError(error);
  }

  async function show({ isReload = false } = {}) {
    visit?.abort();
    const { signal } = (visit = new AbortController());
    const { page: named, params } = currentRoute();
    const page = named || FIRST_PAGE;
    const root = h("div", { class: ["page", TITLES.has(page) && `page-${page}`] });
    document.title = `${TITLES.get(page) ?? "Not found"} · Laneway`;
    markCurrent(page);
    report(null);
    main.ariaBusy = "true";
    // On a reload the old page stays until the new one is whole, so nothing flickers or scrolls.
    if (!isReload) holder.replaceChildren(root);
    const every = (secs, work) => poll(secs, work, signal, (error) => signal.aborted || report(error));
    const reload = async () => signal.aborted || show({ isReload: true });
    await draw(page, { root, params, signal, session, every, reload });
    if (signal.aborted) return;
    if (isReload) fill(holder, root);
    main.ariaBusy = null;
  }

  function onNavigation() {
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
    show();
  }
  addEventListener("hashchange", onNavigation, { signal: sessionSignal });
  sessionSignal.addEventListener("abort", () => visit.abort());
  show();
}

async function draw(page, view) {
  if (!TITLES.has(page)) {
    const action = linkButton("Go to the overview", href(FIRST_PAGE));
    return fill(view.root, emptyState("There is no such page", "The address may be mistyped.", { icon: "search", action }));
  }
  try {
    const module = await import(`../pages/${page}.js`);
    if (!view.signal.aborted) await module.default(view);
  } catch (error) {
    if (view.signal.aborted) return;
    // A browser remembers that a module failed to load, until the document is loaded again.
    const action = button("Try again", error.status === undefined ? () => location.reload() : view.reload);
    fill(view.root, emptyState("This page could not be shown", error.message, { icon: "alert", action }));
    if (error.status === undefined) console.error(error);
  }
}
