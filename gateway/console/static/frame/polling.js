// Repeats work while somebody may be looking.

let pointerIsDown = false;
addEventListener("pointerdown", () => (pointerIsDown = true));
for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, () => (pointerIsDown = false));

/** Drawing again would swallow a click, drop a selection, or remove the button that is at work. */
function wouldDisturb() {
  return pointerIsDown || !getSelection().isCollapsed || document.querySelector("dialog[open], button[aria-busy=true]");
}

/** The first run is after `secs`. `report` gets each run's error, or null. */
export function poll(secs, work, signal, report) {
  async function tick() {
    if (signal.aborted) return;
    const isDue = !document.hidden && !wouldDisturb();
    if (isDue) {
      try {
        await work();
        report(null);
      } catch (error) {
        report(error);
      }
    }
    setTimeout(tick, isDue ? secs * 1000 : 500);
  }
  setTimeout(tick, secs * 1000);
}
