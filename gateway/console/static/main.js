// Shows the console to someone with a session, and the sign-in page to anyone else.
import { navigation } from "./frame/navigation.js";
import { showPages } from "./frame/pages.js";
import { keepCounting } from "./frame/counts.js";
import { SESSION, signIn, signInPage } from "./frame/sign-in.js";
import { gateway, proof } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { button, emptyState, toast, toasts } from "./lib/ui.js";

const ENDED = "Your session has expired or was revoked. Sign in again.";
const NO_COOKIE = "The browser did not keep the session's cookie. Allow cookies for this site, and use a new code.";
let screen;

function replaceScreen(...elements) {
  screen?.abort();
  screen = new AbortController();
  document.body.replaceChildren(...elements, toasts);
  return screen.signal;
}

function showSignIn(message, tone) {
  proof.forget();
  document.title = "Sign in · Laneway";
  replaceScreen(signInPage(() => enter(NO_COOKIE), message, tone));
}

async function signOut() {
  await gateway.delete(SESSION);
  showSignIn("You have signed out.", "good");
}

function showConsole(session) {
  const main = h("main", { tabindex: -1 });
  const skip = h("button", { class: "button skip", onclick: () => main.focus() }, "Skip to the content");
  const { elements, markCurrent } = navigation(session, signOut, main);
  const signal = replaceScreen(skip, h("div", { class: "frame" }, elements, main));
  addEventListener("session-ended", () => showSignIn(ENDED, "warn"), { signal });
  showPages(main, session, markCurrent, signal);
  keepCounting(signal);
}

async function enter(ifRefused = ENDED) {
  if (!proof.get()) return showSignIn();
  try {
    showConsole(await gateway.get(SESSION));
  } catch (error) {
    if (error.status === 401) return showSignIn(ifRefused, "warn");
    const action = button("Try again", () => enter(ifRefused));
    replaceScreen(h("main", { class: "sign-in" }, emptyState("The console cannot start", error.message, { icon: "alert", action })));
  }
}

const codeInLink = () => location.hash.match(/^#code=(.*)/)?.[1];

async function followLink() {
  const code = codeInLink();
  history.replaceState(null, "", location.pathname);
  try {
    await signIn(code);
  } catch (error) {
    if (!proof.get()) return showSignIn(error.message, "bad");
    await enter();
    return toast(error.message, "bad");
  }
  await enter(NO_COOKIE);
}

addEventListener("hashchange", (event) => {
  if (!codeInLink()) return;
  event.stopImmediatePropagation();
  followLink();
});
// Another tab has signed in or out.
addEventListener("storage", (event) => event.key === "laneway.proof" && enter());
if (codeInLink()) followLink();
else enter();
