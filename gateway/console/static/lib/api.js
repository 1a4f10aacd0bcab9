// Calls the gateway. The proof kept here is half of the credential; the cookie is the other.

const PROOF = "laneway.proof";
/** Where the gateway's routes begin, also behind a proxy that serves it under a path. */
export const ROOT = new URL("../../", import.meta.url);

export class ApiError extends Error {
  constructor(message, status, code) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export const proof = {
  get: () => localStorage.getItem(PROOF),
  set: (value) => localStorage.setItem(PROOF, value),
  forget: () => localStorage.removeItem(PROOF),
};

export function queryString(query) {
  const given = Object.entries(query ?? {}).filter(([, value]) => ![undefined, null, ""].includes(value));
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

async function request(method, path, query, body) {
  const sent = proof.get();
  const headers = sent ? { Authorization: `Bearer ${sent}` } : {};
  if (body !== undefined) headers["Content-Type"] = "application/json";
  let response;
  try {
    response = await fetch(new URL(`.${path}${queryString(query)}`, ROOT), { method, headers, body: JSON.stringify(body) });
  } catch {
    throw new ApiError("The gateway cannot be reached. Is it running?", 0, "unreachable");
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && (answer || response.status === 204)) return answer;
  if (response.status === 401 && sent === proof.get()) dispatchEvent(new Event("session-ended"));
  const message = answer?.error?.message ?? answer?.error ?? `The gateway answered with status ${response.status}.`;
  throw new ApiError(message, response.status, answer?.code);
}

function client(prefix) {
  return {
    get: (path, query) => request("GET", prefix + path, query),
    post: (path, body, query) => request("POST", prefix + path, query, body),
    put: (path, body, query) => request("PUT", prefix + path, query, body),
    delete: (path, query, body) => request("DELETE", prefix + path, query, body),
  };
}

/** The admin API: api.get("/dead-letters", { limit: 20 }). Empty values are left out of a query. */
export const api = client("/v1/admin");
/** Any other route, as the signed-in principal: gateway.get("/v1/approvals"). */
export const gateway = client("");
