// Where a message is written.
import { h } from "../../lib/dom.js";
import { button, select, textarea, toast } from "../../lib/ui.js";

// The gateway's own limit is lower, and it says so. But a frame over 1 MiB would only close the socket.
const LONGEST = 150_000;
// Kept while other pages are visited, and not beyond.
const drafts = new Map();

function agentChoice(agents, chosen, onchange) {
  const options = agents.map(({ name }) => [name, `@${name}`]);
  const value = agents.some(({ name }) => name === chosen) ? chosen : "";
  const element = select("agent", [["", "Any agent"], ...options], { "aria-label": "Agent", value, onchange });
  agents.forEach(({ description }, index) => (element.options[index + 1].title = description));
  return element;
}

export function composer({ draftKey, agents, agent, onAgent, onSend, onStop }) {
  const choice = agents.length > 1 ? agentChoice(agents, agent, () => onAgent(choice.value)) : null;
  const box = textarea("message", { rows: 1, "aria-label": "Message", placeholder: "Write a message, or /help" });
  const stop = button("Stop", onStop, { icon: "stop", hidden: true });
  const send = button("Send", null, { type: "submit", kind: "primary", icon: "send" });
  const element = h("form", { class: "composer" }, box, h("div", { class: "row" }, choice, stop, send));

  function write(text) {
    box.value = text;
    drafts.set(draftKey, text);
  }
  write(drafts.get(draftKey) ?? "");
  box.addEventListener("input", () => drafts.set(draftKey, box.value));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    element.requestSubmit();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (box.value.length > LONGEST) return toast("That message is too long to send.", "bad");
    if (!box.value.trim()) return;
    onSend(box.value.toWellFormed(), choice?.value || undefined);
    write("");
  });

  return {
    element,
    focus: () => box.focus({ preventScroll: true }),
    giveBack: (text) => box.value || write(text),
    setBusy(isBusy) {
      if (!isBusy && document.activeElement === stop) box.focus();
      stop.hidden = !isBusy;
    },
  };
}
