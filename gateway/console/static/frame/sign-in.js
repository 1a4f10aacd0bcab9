// The page for someone who has no session.
import { gateway, proof } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button, code, codeBlock, field, input, notice, whileBusy } from "../lib/ui.js";
import { brand } from "./brand.js";

export const SESSION = "/v1/console/session";

export async function signIn(oneTimeCode) {
  const session = await gateway.post(SESSION, { code: oneTimeCode });
  proof.set(session.proof);
}

export function signInPage(onSignedIn, message, tone) {
  const problem = h("div", { class: "problem" }, message && notice(message, tone));
  const box = input("code", { required: true, spellcheck: "false", autocapitalize: "none", class: "mono" });
  const submit = button("Sign in", null, { type: "submit", kind: "primary" });
  const onsubmit = (event) => {
    event.preventDefault();
    // People paste the whole link too.
    const given = box.value.trim().split("#code=").at(-1);
    whileBusy(submit, () => signIn(given).then(onSignedIn, (error) => fill(problem, notice(error.message, "bad"))));
  };
  return h(
    "main",
    { class: "sign-in" },
    brand(),
    h(
      "form",
      { class: "card", onsubmit },
      h("h1", {}, "Sign in to the console"),
      problem,
      h("p", { class: "muted" }, "Run this where the gateway runs, and open the link that it prints."),
      codeBlock("laneway console", { copy: true }),
      field("Or paste a code", box, [code("laneway pair --for console"), " prints one. It works once, for ten minutes."]),
      submit,
    ),
  );
}
