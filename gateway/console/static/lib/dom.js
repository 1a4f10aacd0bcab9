// Builds elements. A string is always a text node, so nothing that users wrote can become markup.

const PROPERTIES = new Set(["value", "checked", "selected"]);

function build(element, attributes, children) {
  element.append(...nodes(children));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    else if (name === "style") for (const each of Object.entries(value)) element.style.setProperty(...each);
    else if (PROPERTIES.has(name)) element[name] = value;
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

function nodes(children) {
  return children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false);
}

/** h("a", { class: ["row", isOpen && "open"], style: { "max-width": "4rem" }, onclick }, "text", [more]) */
export function h(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function identity(element) {
  const name = element.getAttribute("aria-label") ?? element.getAttribute("name") ?? element.textContent;
  return JSON.stringify([element.closest("[data-key]")?.dataset.key, element.tagName, name]);
}

/** Replaces the children, and keeps the focus on the control of the same name under the same `data-key`. */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const wanted = focused !== parent && parent.contains(focused) && identity(focused);
  parent.replaceChildren(...nodes(children));
  if (wanted) {
    const twin = [...parent.querySelectorAll(focused.tagName)].find((each) => identity(each) === wanted);
    if (!twin) parent.tabIndex = -1;
    (twin ?? parent).focus({ preventScroll: true });
  }
  return parent;
}

let lastId = 0;

export function uniqueId() {
  return `id-${++lastId}`;
}
