// Gets a token that the gateway takes: from the link that the CLI opens, from this tab, or from the user.

import { persist } from "../api/repeat.js";
import { call, connection } from "../api/rpc.js";
import { setCaller, token } from "../api/session.js";
import { field, form } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

/** Returns the caller's `Token`, asking for one in `main` if need be. */
export async function signIn(main) {
  takeTokenFromLink();
  // A new link opened in this tab changes only the hash.
  addEventListener("hashchange", (event) => {
    if (!takeTokenFromLink()) return;
    event.stopImmediatePropagation();
    location.reload();
  });
  let caller;
  try {
    caller = token.get() && (await persist(getCaller, AbortSignal.timeout(5000)));
  } catch (error) {
    if (error.code === "unauthenticated") token.forget();
    caller = await askForToken(
      main,
      error.code === "unauthenticated" ? error.message : "The server cannot be reached.",
    );
  }
  caller ||= await askForToken(main);
  setCaller(caller);
  connection.addEventListener("refused", () => location.reload(), { once: true });
  return caller;
}

export function signOut() {
  token.forget();
  location.reload();
}

const getCaller = () => call("TokenService/GetCaller");

function takeTokenFromLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("token")) return false;
  token.set(link.get("token"));
  history.replaceState(null, "", `/#/${(link.get("next") ?? "").replace(/^\/?#?\/?/, "")}`);
  return true;
}

function askForToken(main, problem) {
  return new Promise((resolve) => {
    const secret = h("input", {
      type: "password",
      required: true,
      autocomplete: "off",
      pattern: "\\s*[!-~]+\\s*",
    });
    const action = async () => {
      token.set(secret.value.trim());
      resolve(await getCaller());
    };
    const hint =
      "Whoever runs this server can make you one. On your own computer, open the link that pattern-examiner printed.";
    fill(
      main,
      h(
        "section.panel.stack.narrow",
        h("h1", "Sign in"),
        problem && h("p.notice", problem),
        form({ submit: "Sign in", action }, field("Token", secret, hint)),
      ),
    );
    secret.focus();
  });
}
