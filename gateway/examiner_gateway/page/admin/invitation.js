// Links to pass on.

import { button, field, textInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

/**
 * @param {api.Token} token
 * @param {string} [next] The screen that the link leads to.
 */
export function invitationView({ holder, role, secret }, next) {
  const link = `${location.origin}/#token=${secret}${next ? `&next=${encodeURIComponent(next)}` : ""}`;
  const [what, value] = role === "ROLE_SERVICE" ? ["Token", secret] : ["Sign-in link", link];
  const hint = "It is shown only now. Whoever has it can read the notes, so send it as you would a password.";
  return h("div.notice.stack.tight", linkToCopy(`${what} for ${holder}`, value, hint));
}

/** @param {string} label @param {string} value @param {string} hint */
export function linkToCopy(label, value, hint) {
  const [link, status] = [textInput({ readonly: true, value }), h("span", { role: "status" })];
  function copy() {
    link.select();
    // `navigator.clipboard` is missing on plain HTTP.
    fill(status, document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy it.");
  }
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return [
    field(label, link, hint),
    local &&
      h("small.hint", "This address works on this computer only. Colleagues elsewhere need a shared server."),
    h("div.row", button("Copy", copy), status),
  ];
}
