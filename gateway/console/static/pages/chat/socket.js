// /ws/chat for one session. It comes back by itself, misses no stored frame, and loses no message.
import { gateway, proof, queryString, ROOT } from "../../lib/api.js";

const RETRY_MS = [300, 1000, 2000, 5000];

export function openSocket({ session, after, signal, onFrame, onState }) {
  // Until accepted or refused. Each has an id, so sending it again starts no second turn.
  const unanswered = new Map();
  let socket;
  let failures = 0;

  function send(frame) {
    const isOpen = socket.readyState === WebSocket.OPEN;
    if (isOpen) socket.send(JSON.stringify(frame));
    return isOpen;
  }

  function receive(frame) {
    after = frame.seq ?? after;
    if (frame.type === "session_start") {
      failures = 0;
      onState(true);
      unanswered.forEach(send);
    }
    if (frame.type === "accepted" || frame.type === "error") unanswered.delete(frame.id);
    onFrame(frame);
  }

  async function comeBack() {
    onState(false);
    // A browser is not told why a socket was refused. If the session has ended, this leads to the sign-in page.
    await gateway.get("/v1/console/session").catch(() => {});
    setTimeout(connect, RETRY_MS[failures++] ?? RETRY_MS.at(-1));
  }

  function connect() {
    if (signal.aborted) return;
    const url = new URL(`ws/chat${queryString({ session_id: session, after })}`, ROOT);
    socket = new WebSocket(url.href.replace(/^http/, "ws"), ["laneway.v1", `bearer.${proof.get()}`]);
    socket.addEventListener("message", (event) => receive(JSON.parse(event.data)), { signal });
    socket.addEventListener("close", comeBack, { signal });
  }

  connect();
  signal.addEventListener("abort", () => socket.close());
  return {
    send,
    sendMessage(frame) {
      unanswered.set(frame.id, frame);
      send(frame);
    },
  };
}
