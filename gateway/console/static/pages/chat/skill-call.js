// One skill call: a line that opens to its arguments and result.
import { fill, h } from "../../lib/dom.js";
import { badge, codeBlock, icon } from "../../lib/ui.js";

function parsed(args) {
  try {
    return typeof args === "string" ? JSON.parse(args) : args;
  } catch {
    return args;
  }
}

const asText = (value, indent) => (typeof value === "string" ? value : JSON.stringify(value, null, indent));

export class SkillCall {
  hasEnded = false;
  #state = h("span", {}, badge("Running", "accent"));
  #details = h("div", { class: "details" });

  constructor(id, name, args) {
    const given = parsed(args) ?? {};
    const gist = (typeof given === "object" ? Object.values(given) : [given]).map((value) => asText(value)).join(", ");
    this.id = id;
    this.name = name;
    this.#details.append(h("h3", {}, "Arguments"), codeBlock(asText(given, 2)));
    const line = [icon("skills"), h("strong", { class: "truncate" }, name), h("span", { class: "gist truncate muted" }, gist.slice(0, 200))];
    this.element = h("details", { class: "skill-call" }, h("summary", {}, line, this.#state), this.#details);
  }

  setWaiting(isWaiting) {
    if (!this.hasEnded) fill(this.#state, isWaiting ? badge("Waiting", "warn") : badge("Running", "accent"));
  }

  end(output, failed) {
    this.hasEnded = true;
    fill(this.#state, failed ? badge("Failed", "bad") : badge("Done", "good"));
    this.#details.append(h("h3", {}, "Result"), codeBlock(output));
  }

  abandon() {
    if (!this.hasEnded) fill(this.#state, badge("No result"));
    this.hasEnded = true;
  }
}
