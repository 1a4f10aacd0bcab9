// Talk to the agent, as the signed-in principal.
import { api, gateway } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button, emptyState, go, moreButton, notice, pageHeader, remember, select, toast } from "../lib/ui.js";
import { composer } from "./chat/composer.js";
import { openSocket } from "./chat/socket.js";
import { Thread } from "./chat/thread.js";

const LAST_SESSION = "laneway.chat";
const STORED_FRAMES = 512;
const NEAR_THE_END_PX = 60;

// crypto.randomUUID exists only on https and localhost.
const randomHex = (bytes) => [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

function header(session, sessions, agent) {
  const titles = new Map(sessions.filter((each) => each.name && each.current).map((each) => [each.name, each.title || each.name]));
  const options = titles.has(session) ? [...titles] : [[session, "This session"], ...titles];
  const onchange = (event) => go("chat", { session: event.target.value, agent: agent() });
  const actions = [
    options.length > 1 && select("session", options, { "aria-label": "Session", value: session, onchange }),
    button("New session", () => go("chat", { session: `console-${randomHex(3)}`, agent: agent() }), { icon: "plus" }),
  ];
  return pageHeader("Chat", { actions });
}

/** Keeps the end in view as it grows, unless the reader has scrolled up. Returns what goes back to the end. */
function followEnd(scroller, content, signal) {
  let isFollowing = true;
  let lastTop = 0;
  const follow = () => isFollowing && scroller.scrollTo(0, scroller.scrollHeight);
  scroller.addEventListener("scroll", () => {
    const isNear = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END_PX;
    isFollowing = isNear || (isFollowing && scroller.scrollTop >= lastTop);
    lastTop = scroller.scrollTop;
  });
  const observer = new ResizeObserver(follow);
  for (const each of [scroller, content]) observer.observe(each);
  signal.addEventListener("abort", () => observer.disconnect());
  return () => (isFollowing = true) && follow();
}

export default async function (view) {
  const { signal } = view;
  const session = view.params.get("session") || localStorage.getItem(LAST_SESSION) || "console";
  let agent = view.params.get("agent");
  const readChat = (before) => api.get("/chat", { session, before });
  const [chat, { sessions }] = await Promise.all([readChat(), gateway.get("/v1/sessions")]);

  const thread = new Thread(chat, {
    readChat,
    // The first replay may reach back further than the frames do.
    onGap: () => hasReconnected && view.reload(),
    onRefused: (message) => writing.giveBack(message),
    onAnswered: () => writing.focus(),
  });
  await thread.addEarlier(chat.ended);
  if (signal.aborted) return;
  localStorage.setItem(LAST_SESSION, session);

  let { earlier } = chat;
  async function showEarlier() {
    const page = await readChat(earlier);
    await thread.addEarlier(page.ended);
    return (earlier = page.earlier);
  }
  const advice = "Ask the agent anything. Its skill calls show as they happen, and you approve the risky ones here.";
  const content = h("div", {}, earlier && moreButton(showEarlier, "Show earlier"), thread.element, emptyState("Start a conversation", advice, { icon: "chat" }));
  const scroller = h("div", { class: "scroller", role: "log", "aria-label": "Messages", tabindex: 0 }, content);
  const goToEnd = followEnd(scroller, content, signal);
  const connection = h("div", { class: "problem", role: "status" });

  const writing = composer({
    draftKey: `${view.session.token_id} ${session}`,
    agents: chat.agents,
    agent,
    onAgent: (name) => remember({ agent: (agent = name) }),
    onSend(message, name) {
      const id = randomHex(12);
      thread.addOwn(id, message);
      socket.sendMessage({ type: "message", id, content: message, agent: name });
      goToEnd();
    },
    onStop: () => socket.send({ type: "stop" }) || toast("The gateway cannot be reached, so the turn goes on.", "bad"),
  });

  let hasReconnected = false;
  const socket = openSocket({
    session,
    signal,
    // What an open turn has done so far is only in the frames.
    after: chat.open.length ? Math.max(0, chat.last_seq - STORED_FRAMES) : chat.last_seq,
    onFrame(frame) {
      thread.take(frame);
      // Screen readers then get an answer whole, and not word by word.
      scroller.ariaBusy = frame.type === "chunk";
      writing.setBusy(thread.isBusy);
    },
    onState(isUp) {
      hasReconnected ||= !isUp;
      fill(connection, !isUp && notice("The connection is lost. Reconnecting… What you send will wait.", "warn"));
    },
  });

  fill(view.root, header(session, sessions, () => agent), scroller, connection, writing.element);
  // On a phone, the focus would cover the page with a keyboard.
  if (matchMedia("(pointer: fine)").matches) writing.focus();
}
