// Keeps the navigation's counts fresh on every page. It is also what notices that a session has ended.
import { api } from "../lib/api.js";
import { setWaiting } from "../lib/ui.js";
import { poll } from "./polling.js";

const EVERY_SECS = 5;

async function count() {
  const waiting = await api.get("/waiting");
  setWaiting("approvals", waiting.approvals);
  setWaiting("pairing", waiting.pairing_requests);
  setWaiting("dead-letters", waiting.dead_letters);
}

export function keepCounting(signal) {
  // The page in view reports an outage.
  const ignore = () => {};
  count().catch(ignore);
  poll(EVERY_SECS, count, signal, ignore);
}
