// Buttons, which stay busy while their work runs and report its failure.
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/** Not `disabled`, which would drop the keyboard's focus. */
export async function whileBusy(element, work) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    if (error.status !== 401) toast(error.message, "bad");
    // Only the gateway's refusals are expected.
    if (error.status === undefined) reportError(error);
  } finally {
    element.ariaBusy = null;
  }
}

/** `kind` is primary, danger or quiet. With `iconOnly` the label is for screen readers. The rest are attributes. */
export function button(label, action, { kind, small, icon: name, iconOnly, ...attributes } = {}) {
  const element = h(
    "button",
    {
      type: "button",
      class: ["button", kind, small && "small", iconOnly && "icon-only"],
      onclick: action && ((event) => whileBusy(element, () => action(event))),
      ...(iconOnly && { "aria-label": label, title: label }),
      ...attributes,
    },
    name && icon(name),
    !iconOnly && label,
  );
  return element;
}

export function linkButton(label, href, { kind, small, icon: name } = {}) {
  return h("a", { class: ["button", kind, small && "small"], href }, name && icon(name), label);
}

export function copyButton(text, label = "Copy") {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."), () => toast("The browser refused to copy.", "bad"));
  // Browsers offer the clipboard only on https and localhost.
  return navigator.clipboard ? button(label, copy, { kind: "quiet", small: true, icon: "copy", iconOnly: true }) : null;
}

/** `loadMore` adds the next page, and returns whether there is another. */
export function moreButton(loadMore, label = "Show more") {
  const row = h("div", { class: "more" });
  row.append(button(label, async () => (row.hidden = !(await loadMore()))));
  return row;
}
