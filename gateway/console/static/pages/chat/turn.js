// One message and all that answers it, drawn from its frames or from the transcript.
import { fill, h } from "../../lib/dom.js";
import { count, money } from "../../lib/format.js";
import { Markdown } from "../../lib/markdown.js";
import { code, copyButton, href, notice } from "../../lib/ui.js";
import { SkillCall } from "./skill-call.js";

const ADVICE = {
  PROVIDER_ERROR: ["The model could not answer.", code("laneway models test"), " checks each provider."],
  NO_PROVIDER: ["No model is set up yet.", code("laneway onboard"), " sets one up."],
};

function usageLine({ agent, model, input_tokens: input, output_tokens: output, cost_usd: cost, truncated }) {
  if (!model) return "";
  const parts = [agent && agent !== "default" && `@${agent}`, model, count(input + output, "token")];
  return [...parts, cost === null ? "price unknown" : money(cost), truncated && "cut short by the output limit"].filter(Boolean).join(" · ");
}

export class Turn {
  id = null;
  /** Null until it has ended. */
  status = null;
  #message = h("div", { class: "message text" });
  #parts = h("div", { class: "parts" });
  #footer = h("footer", {});
  #texts = [];
  #text = null;
  #calls = [];
  element = h("article", { class: "turn" }, this.#message, this.#parts, this.#footer);

  constructor(message) {
    this.setMessage(message);
  }

  static fromTranscript({ id, status, error, messages, usage }) {
    const turn = new Turn(messages.find(({ role }) => role === "user")?.content);
    turn.id = id;
    for (const { role, content, calls, call_id: callId, failed } of messages) {
      if (role === "skill") turn.#endCall(callId, content, failed);
      if (role !== "assistant") continue;
      turn.#text = null;
      if (content) turn.#currentText().append(content);
      for (const call of calls ?? []) turn.#beginCall(call.id, call.name, call.arguments);
    }
    turn.#end(status, { ...usage, message: error, full_response: messages.at(-1)?.content });
    return turn;
  }

  /** Resolves when its Markdown is drawn. */
  get shown() {
    return Promise.all(this.#texts.map((text) => text.shown));
  }

  setMessage(message) {
    this.message = message;
    this.#message.hidden = !message;
    fill(this.#message, h("span", { class: "visually-hidden" }, "You: "), message);
  }

  setProgress(words) {
    if (!this.status && this.#footer.textContent !== words) fill(this.#footer, h("span", { class: "progress" }, words));
  }

  take(frame) {
    const ending = { done: "done", error: "failed", aborted: "cancelled" }[frame.type];
    // An ended turn's frames come again after a reload. But a failed one may be retried, and end otherwise.
    if (this.status && (!ending || ending === this.status)) return;
    this.setProgress(frame.type === "waiting" ? frame.message : "Working…");
    if (frame.type === "chunk") this.#currentText().append(frame.content);
    if (frame.type === "reset") this.#text?.replace("");
    if (frame.type === "tool_call") this.#beginCall(frame.id, frame.name, frame.args);
    if (frame.type === "tool_result") this.#endCall(frame.id, frame.output, frame.failed);
    if (frame.type === "done") this.#currentText().replace(frame.full_response);
    if (ending) this.#end(ending, frame);
  }

  /** Shows an approval's card, and returns what takes it away. */
  ask(skill, card) {
    const call = this.#calls.find((each) => each.name === skill && !each.hasEnded);
    call?.setWaiting(true);
    this.#parts.append(card);
    this.setProgress("Waiting for your approval");
    return () => {
      card.remove();
      call?.setWaiting(false);
      if (!this.#parts.querySelector(".approval")) this.setProgress("Working…");
    };
  }

  #currentText() {
    if (!this.#text) {
      this.#texts.push((this.#text = new Markdown()));
      this.#parts.append(this.#text.element);
    }
    return this.#text;
  }

  // Some providers use the same id in every step, so only calls that are under way count.
  #openCall(id) {
    return this.#calls.find((call) => call.id === id && !call.hasEnded);
  }

  #beginCall(id, name, args) {
    if (this.#openCall(id)) return;
    this.#text = null;
    this.#calls.push(new SkillCall(id, name, args));
    this.#parts.append(this.#calls.at(-1).element);
  }

  #endCall(id, output, failed) {
    this.#openCall(id)?.end(output, failed);
  }

  #end(status, result) {
    this.status = status;
    for (const call of this.#calls) call.abandon();
    if (status === "done") fill(this.#footer, result.full_response && copyButton(result.full_response, "Copy the answer"), usageLine(result));
    else if (status === "cancelled") fill(this.#footer, "Stopped.");
    else fill(this.#footer, this.#failure(result));
  }

  #failure({ message, code: errorCode, acted }) {
    const [headline, ...advice] = ADVICE[errorCode] ?? [this.id ? "This message got no answer." : "This message was not sent."];
    const lines = [
      h("strong", {}, headline),
      h("p", { class: "text" }, message),
      acted && h("p", {}, "A skill had already begun, and may have had its effect."),
      this.id && h("p", {}, advice, " ", h("a", { href: href("conversations", { turn: this.id }) }, "See what happened")),
    ];
    return notice(lines, "bad");
  }
}
