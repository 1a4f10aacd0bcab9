// A passage to read: its paragraphs as text, with its headings set off.
import { h } from "../../lib/dom.js";

const HEADING = /^#{1,6} (.+)$/;

export function passageText(text) {
  const blocks = text.split("\n\n");
  const paragraph = (block, place) => {
    const [, title] = block.match(HEADING) ?? [];
    // The headings that a section is under come before its own.
    const isTrail = place === 0 && !title && HEADING.test(blocks[1] ?? "");
    return h("p", { class: ["text", isTrail && "hint"] }, title ? h("strong", {}, title) : block);
  };
  return h("div", { class: "passage" }, blocks.map(paragraph));
}
