// Addresses within the console: #/NAME?x=y.
import { queryString } from "./api.js";

export function href(page, params) {
  return `#/${page}${queryString(params)}`;
}

export function go(page, params) {
  location.hash = href(page, params);
}

/** Writes a filter or a tab into the address, without drawing the page again. */
export function remember(params) {
  const { page, params: present } = currentRoute();
  history.replaceState(null, "", href(page, { ...Object.fromEntries(present), ...params }));
}

export function currentRoute() {
  const [, page = "", query] = location.hash.match(/^#\/([^?]*)\??(.*)$/s) ?? [];
  return { page, params: new URLSearchParams(query) };
}
