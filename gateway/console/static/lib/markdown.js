// Shows Markdown. The gateway parses it, and only the elements named here are ever built.
import { api } from "./api.js";
import { h } from "./dom.js";
import { codeBlock } from "./layout.js";

const AS_THEY_ARE = new Set("p blockquote ul li hr br strong em s code thead tbody tr".split(" "));
const HEADINGS = { h1: "h2", h2: "h2", h3: "h3", h4: "h4", h5: "h4", h6: "h4" };
const LINKABLE = /^(https?:\/\/|mailto:)/i;
const LONGEST = 100_000;
const REST_MS = 80;

const plain = (text) => h("p", { class: "text" }, text);

function build(node) {
  if (typeof node === "string") return node;
  const { tag, value } = node;
  if (tag === "pre") return codeBlock(node.children.join(""), { copy: true });
  const children = node.children.map(build);
  if (AS_THEY_ARE.has(tag)) return h(tag, {}, children);
  if (Object.hasOwn(HEADINGS, tag)) return h(HEADINGS[tag], {}, children);
  if (tag === "ol") return h(tag, { start: value }, children);
  if (tag === "th" || tag === "td") return h(tag, { style: { "text-align": value ?? "left" } }, children);
  if (tag === "table") return h("div", { class: "scrolls", tabindex: 0 }, h(tag, {}, children));
  if (tag === "a" && LINKABLE.test(value)) {
    return h(tag, { href: value, title: value, target: "_blank", rel: "noopener noreferrer" }, children);
  }
  return plain(children);
}

/** The text's blocks, or the text as it is if it cannot be parsed just now. */
async function parse(text) {
  const answer = text.length <= LONGEST && (await api.post("/markdown", { text: text.toWellFormed() }).catch(() => null));
  return answer ? answer.blocks.map(({ line, element }) => ({ line, node: build(element) })) : [{ line: 0, node: plain(text) }];
}

/** Markdown that may still be growing. Only its last blocks are parsed again. */
export class Markdown {
  element = h("div", { class: "markdown" });
  /** Resolves when all that it was given is shown. */
  shown = Promise.resolve();
  #tail = "";
  #unsettled = [];
  #version = 0;
  #isDue = false;

  append(text) {
    this.#tail += text;
    if (this.#isDue) return;
    this.#isDue = true;
    this.shown = this.shown.then(() => this.#draw());
  }

  /** The old text stays until the new one is ready. */
  replace(text) {
    this.#version++;
    this.#unsettled = [...this.element.children];
    this.#tail = "";
    this.append(text);
  }

  async #draw() {
    this.#isDue = false;
    const [text, version, began] = [this.#tail, this.#version, performance.now()];
    const blocks = text ? await parse(text) : [];
    if (version !== this.#version) return;
    for (const node of this.#unsettled) node.remove();
    for (const { node } of blocks) this.element.append(node);
    // A half-written last line may yet turn out to belong to the block before it.
    const open = blocks.slice(-2);
    this.#unsettled = open.map(({ node }) => node);
    this.#tail = this.#tail.split(/\r\n?|\n/).slice(open[0]?.line ?? 0).join("\n");
    // The rest grows with the work, so a huge block cannot keep the gateway busy.
    if (this.#isDue) await new Promise((resolve) => setTimeout(resolve, REST_MS + 3 * (performance.now() - began)));
  }
}
