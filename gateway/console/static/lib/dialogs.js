// Modal dialogs. The browser traps the focus in them, closes them on Escape, and gives the focus back.
import { button, whileBusy } from "./buttons.js";
import { fill, h, uniqueId } from "./dom.js";
import { notice } from "./layout.js";
import { toasts } from "./toast.js";

function open(title, content, wide) {
  const heading = h("h2", { id: uniqueId() }, title);
  const element = h("dialog", { class: ["dialog", wide && "wide"], "aria-labelledby": heading.id }, heading, content);
  document.body.append(element);
  element.showModal();
  const closed = new Promise((resolve) => element.addEventListener("close", resolve)).then(() => {
    document.body.append(toasts);
    element.remove();
  });
  return { close: () => element.close(), closed };
}

const footer = (...buttons) => h("div", { class: "dialog-buttons" }, buttons);

/** Shows something to read. Resolves when it is closed. */
export function showDialog({ title, body, wide }) {
  const dialog = open(title, h("div", { class: "stack" }, body, footer(button("Close", () => dialog.close()))), wide);
  return dialog.closed;
}

/** Resolves to whether the operator agreed. */
export async function confirmDialog({ title, body, action = "Delete", danger = true }) {
  return Boolean(await formDialog({ title, fields: h("div", { class: "muted" }, body), action, danger, submit() {} }));
}

/**
 * `submit(values, form)` gets the named controls' values. If it throws, the dialog shows why and keeps the input.
 * Resolves to its result (true if it has none), or to null if cancelled.
 */
export async function formDialog({ title, fields, action = "Save", danger, wide, submit }) {
  let result = null;
  const problem = h("div", { class: "problem" });
  const submitButton = button(action, null, { type: "submit", kind: danger ? "danger solid" : "primary" });
  const send = async () => {
    try {
      result = (await submit(Object.fromEntries(new FormData(form)), form)) ?? true;
      dialog.close();
    } catch (error) {
      fill(problem, notice(error.message, "bad"));
    }
  };
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submitButton, send);
  };
  const form = h("form", { class: "stack", onsubmit }, fields, problem, footer(button("Cancel", () => dialog.close()), submitButton));
  const dialog = open(title, form, wide);
  await dialog.closed;
  return result;
}
