// Everyone's conversations; with `id`, one of them; with `turn`, one turn's timeline.
import { showConversation } from "./conversations/conversation.js";
import { showList } from "./conversations/list.js";
import { showTurn } from "./conversations/turn.js";

export default function conversations(view) {
  if (view.params.get("id")) return showConversation(view);
  return view.params.get("turn") ? showTurn(view) : showList(view);
}
