// A session's turns in order, and which of them each frame is for.
import { h } from "../../lib/dom.js";
import { toast } from "../../lib/ui.js";
import { Approvals } from "./approvals.js";
import { Turn } from "./turn.js";

export class Thread {
  element = h("div", { class: "thread" });
  #turns = new Map();
  #unaccepted = new Map();
  #approvals;
  #lastSeq;
  #page;

  /** `page` has `readChat()`, `onGap()`, `onRefused(message)` and `onAnswered()`. */
  constructor(chat, page) {
    this.#page = page;
    this.#lastSeq = chat.last_seq;
    this.#approvals = new Approvals(page.onAnswered);
    for (const { id, message } of chat.open) this.#register(id, this.#append(message, "Working…"));
  }

  get isBusy() {
    return [...this.#turns.values()].some((turn) => !turn.status);
  }

  async addEarlier(transcript) {
    const turns = transcript.map((each) => this.#register(each.id, Turn.fromTranscript(each)));
    await Promise.all(turns.map((turn) => turn.shown));
    this.element.prepend(...turns.map((turn) => turn.element));
  }

  addOwn(key, message) {
    this.#unaccepted.set(key, this.#append(message, "Sending…"));
  }

  take(frame) {
    if (frame.type === "session_start") return this.#approvals.refresh();
    if (!frame.turn_id) return frame.type === "error" && this.#refused(frame);
    if (frame.type === "accepted") return this.#accepted(frame);
    const turn = this.#turns.get(frame.turn_id);
    // Owners are also sent the requests of other sessions, which belong on the Approvals page.
    if (frame.type === "approval_request") return turn && this.#approvals.add(frame.request_id, turn);
    turn?.take(frame);
    if (frame.type !== "chunk") this.#approvals.refresh();
  }

  #append(message, progress) {
    const turn = new Turn(message);
    turn.setProgress(progress);
    this.element.append(turn.element);
    return turn;
  }

  #register(id, turn) {
    turn.id = id;
    this.#turns.set(id, turn);
    return turn;
  }

  async #accepted({ id: key, turn_id: id, seq }) {
    if (this.#turns.has(id) || seq <= this.#lastSeq) return;
    const own = this.#unaccepted.get(key);
    const turn = own ?? this.#append("", "");
    turn.setProgress(this.isBusy ? "Queued" : "Working…");
    this.#register(id, turn);
    if (this.#unaccepted.delete(key)) return;
    // It was sent from elsewhere, and frames do not carry a message's text.
    const { open, ended } = await this.#page.readChat().catch(() => ({ open: [], ended: [] }));
    turn.setMessage(open.find((each) => each.id === id)?.message ?? ended.find((each) => each.id === id)?.messages[0]?.content);
  }

  #refused(frame) {
    const turn = this.#unaccepted.get(frame.id);
    if (this.#unaccepted.delete(frame.id)) {
      turn.take(frame);
      this.#page.onRefused(turn.message);
    } else if (frame.code === "REPLAY_GAP") this.#page.onGap();
    else if (!["RESTARTING", "UNAUTHORIZED", "NO_ACTIVE_TURN"].includes(frame.code)) toast(frame.message, "bad");
  }
}
