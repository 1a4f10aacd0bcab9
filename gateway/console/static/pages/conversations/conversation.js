// One conversation, with its newest turn first.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { time } from "../../lib/format.js";
import { button, emptyState, go, pageHeader, select } from "../../lib/ui.js";
import { BACK, POLL_SECS, gone, turnCard } from "./turn.js";
import { goesOn } from "./verdict.js";

// Each read is audited, so a conversation in which nothing goes on is read seldom.
const IDLE_POLLS = 8;

export function whereOf({ channel, place, principal }) {
  if (place === principal) return channel;
  return place.startsWith(`${channel}:`) ? `${channel} · ${place.slice(channel.length + 1)}` : `${channel} · ${place}`;
}

function sessionChoice({ conversation, sessions, session }) {
  const options = sessions.map((each) => [each.id, `${each.title || "Untitled"} (${time(each.begun_at)})`]);
  if (!conversation.session) options.unshift(["", "Recent turns"]);
  const onchange = ({ target }) => {
    const principal = sessions.find((each) => each.id === target.value)?.principal;
    go("conversations", { id: conversation.id, session: target.value, principal });
  };
  return options.length > 1 && select("session", options, { "aria-label": "Session", value: session ?? "", onchange });
}

export async function showConversation({ root, params, every }) {
  const query = { id: params.get("id"), session: params.get("session"), principal: params.get("principal") };
  const opened = new Map();
  let page, turns, earlier, polls = 0;
  let isPaging = false;

  async function refresh() {
    page = await api.get("/conversation", query);
    const fresh = new Set(page.turns.map((turn) => turn.id));
    const kept = isPaging ? turns.filter((turn) => !fresh.has(turn.id)) : [];
    turns = [...page.turns.toReversed(), ...kept];
    if (!isPaging) earlier = page.earlier;
    draw();
  }

  async function showEarlier() {
    const more = await api.get("/conversation", { ...query, session: page.session, before: earlier });
    const shown = new Set(turns.map((turn) => turn.id));
    turns.push(...more.turns.toReversed().filter((turn) => !shown.has(turn.id)));
    [earlier, isPaging] = [more.earlier, true];
    draw();
  }

  function draw() {
    const { conversation } = page;
    const title = page.sessions.find((each) => each.id === page.session)?.title || conversation.title || "Untitled";
    const description = `${conversation.principal} in ${whereOf(conversation)}, newest first`;
    const nothing = "Its session was deleted or has expired. New messages will show here.";
    fill(
      root,
      pageHeader(title, { back: BACK, description, actions: sessionChoice(page) }),
      turns.length ? turns.map((turn) => turnCard(turn, refresh, opened)) : emptyState("No turns", nothing, { icon: "conversations" }),
      earlier !== null && h("div", { class: "more" }, button("Show earlier turns", showEarlier)),
    );
  }

  try {
    await refresh();
  } catch (error) {
    return gone(root, "Conversation", error);
  }
  every(POLL_SECS, () => (page.turns.some(goesOn) || ++polls % IDLE_POLLS === 0) && refresh());
}
