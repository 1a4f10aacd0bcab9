// Edits that are not saved yet, each with the version that it began from. They outlast a visit to another page.

export const drafts = new Map();

export const keyOf = ({ name, shared }, principal) => (shared ? name : `${name} of ${principal}`);

addEventListener("beforeunload", (event) => {
  if (drafts.size) event.preventDefault();
});
