// The shared knowledge or one principal's: its documents, or one of them.
import { showDocument } from "./knowledge/document.js";
import { showShelf } from "./knowledge/shelf.js";

export default function (view) {
  return view.params.has("document") ? showDocument(view) : showShelf(view);
}
