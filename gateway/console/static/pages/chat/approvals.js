// The requests that this session's turns wait on. Frames say when to look; the store says what still waits.
import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { clock } from "../../lib/format.js";
import { button, code, facts, icon, setWaiting } from "../../lib/ui.js";

function approvalCard({ request, arguments: args }, answer) {
  const always = `Run ${request.tool} without asking again in this session`;
  return h(
    "section",
    { class: "card approval", "aria-label": `Approval for ${request.tool}` },
    h("h2", {}, icon("approvals"), h("span", {}, "Allow ", code(request.tool), "?")),
    args.length > 0 && facts(args.map(({ name, text }) => [name, h("div", { class: "text mono" }, text)])),
    h(
      "div",
      { class: "row" },
      button("Approve", () => answer("approve"), { kind: "primary" }),
      request.may_stand && button("Always", () => answer("always"), { title: always }),
      button("Deny", () => answer("deny"), { kind: "danger" }),
      h("small", { class: "muted" }, `Denied at ${clock(Date.now() + request.timeout_secs * 1000)} if you do not answer.`),
    ),
  );
}

export class Approvals {
  #asked = new Map();
  #looking = Promise.resolve();
  #onAnswered;

  constructor(onAnswered) {
    this.#onAnswered = onAnswered;
  }

  add(requestId, turn) {
    if (!this.#asked.has(requestId)) this.#asked.set(requestId, { turn });
    this.refresh();
  }

  refresh() {
    this.#looking = this.#looking.then(() => this.#look()).catch((error) => {
      // A request that has just been answered is gone at the next look. An outage is shown by the socket.
      if (error.status === undefined) reportError(error);
    });
    return this.#looking;
  }

  async #look() {
    // One that is added meanwhile may be newer than the list.
    const known = [...this.#asked];
    if (!known.length) return;
    const { approvals } = await api.get("/approvals");
    setWaiting("approvals", approvals.length);
    for (const [id, asked] of known) {
      const request = approvals.find((each) => each.request_id === id);
      if (!request) {
        this.#asked.delete(id);
        asked.withdraw?.();
      } else if (!asked.withdraw) {
        const card = approvalCard(await api.get(`/approvals/${id}`), (decision) => this.#answer(id, decision));
        asked.withdraw = asked.turn.ask(request.tool, card);
      }
    }
  }

  async #answer(id, decision) {
    try {
      await api.post(`/approvals/${id}`, { decision });
      this.#onAnswered();
    } finally {
      await this.refresh();
    }
  }
}
