// People: an admin invites reviewers, and lists and revokes tokens and sign-ins.

import { call, listAll } from "../api/rpc.js";
import { button, field, form, select, textInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { dateTime, day } from "../ui/format.js";
import { panel, table } from "../ui/layout.js";
import { adminHeading } from "./heading.js";
import { invitationView } from "./invitation.js";
import { ROLES } from "./roles.js";

/** @param {RouteIds} _ @param {AbortSignal} signal */
export async function peopleScreen(_, signal) {
  const [list, signedIn, invitation] = [h("div"), h("div"), h("div")];
  const holder = textInput({ required: true, maxlength: 100 });
  const role = select(Object.entries(ROLES));

  async function refresh() {
    const all = await listAll("TokenService/ListTokens", "tokens", {}, { signal });
    const tokens = all.filter(({ signIn }) => !signIn);
    const signIns = all.filter((token) => token.signIn && !expired(token));
    fill(
      list,
      tokens.length > 0 ? tokenTable("Tokens", tokens, revoke) : h("p.muted", "Nobody has been invited yet."),
    );
    const about = ["Their roles come from the project's ", h("a", { href: "#/project" }, "groups"), "."];
    fill(
      signedIn,
      signIns.length > 0 &&
        panel("Signed in with a work account", h("p.muted", about), tokenTable("Sign-ins", signIns, revoke)),
    );
  }

  async function invite() {
    const token = await call("TokenService/CreateToken", {
      token: { holder: holder.value, role: role.value },
    });
    holder.value = "";
    fill(invitation, invitationView(token));
    await refresh();
  }

  /** @param {api.Token} token */
  async function revoke({ name, holder, signIn }) {
    const question = signIn
      ? `End this sign-in of ${holder}, in every project? They can sign in again while their group has a role.`
      : `Revoke this token of ${holder}? It stops working at once. Their labels stay.`;
    if (!confirm(question)) return;
    await call("TokenService/DeleteToken", { name }, { signal });
    fill(invitation);
    await refresh();
  }

  await refresh();
  return [
    adminHeading("People", "Several people can label one audit at once, each under a name of their own."),
    h(
      "div.with-aside",
      h("div.stack", panel("Who has a token", list), signedIn),
      panel(
        "Invite someone",
        form(
          { submit: "Make a sign-in link", action: invite },
          field("Name", holder, "Their labels are signed with it. Two links with one name are one reviewer."),
          field("Role", role),
        ),
        invitation,
      ),
    ),
  ];
}

/** @param {api.Token} token */
const expired = ({ expireTime }) => Date.parse(expireTime) < Date.now();

/** @param {string} caption @param {api.Token[]} tokens @param {(token: api.Token) => unknown} revoke */
function tokenTable(caption, tokens, revoke) {
  /** @param {api.Token} token */
  const ends = (token) =>
    expired(token) ? h("span.badge", "Expired") : (token.signIn ? dateTime : day)(token.expireTime);
  /** @type {Column<api.Token>[]} */
  const columns = [
    { title: "Name", cell: ({ holder }) => holder },
    { title: "Role", cell: ({ role }) => ROLES[role] },
    { title: "Works until", cell: ends },
    {
      title: h("span.unseen", "Actions"),
      cell: (token) => button(token.signIn ? "End" : "Revoke", () => revoke(token)),
      numeric: true,
    },
  ];
  return table(caption, columns, tokens);
}
