// People: an admin invites reviewers, and lists and revokes tokens.

import { call, listAll } from "../api/rpc.js";
import { button, field, form, select, textInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { day } from "../ui/format.js";
import { heading, panel, table } from "../ui/layout.js";

const ROLES = {
  ROLE_REVIEWER: "Reviewer: reads and labels",
  ROLE_ENGINEER: "Engineer: also imports and clusters",
  ROLE_ADMIN: "Admin: also invites people",
  ROLE_SERVICE: "Pipeline: imports and checks, never labels",
};

export async function peopleScreen(_, signal) {
  const [list, invitation] = [h("div"), h("div")];
  const holder = textInput({ required: true, maxlength: 100 });
  const role = select(Object.entries(ROLES));

  async function refresh() {
    const tokens = await listAll("TokenService/ListTokens", "tokens", {}, { signal });
    fill(list, tokens.length > 0 ? tokenTable(tokens, revoke) : h("p.muted", "Nobody has been invited yet."));
  }

  async function invite() {
    const token = await call("TokenService/CreateToken", {
      token: { holder: holder.value, role: role.value },
    });
    holder.value = "";
    fill(invitation, invitationView(token));
    await refresh();
  }

  async function revoke({ name, holder }) {
    if (!confirm(`Revoke this token of ${holder}? It stops working at once. Their labels stay.`)) return;
    await call("TokenService/DeleteToken", { name }, { signal });
    fill(invitation);
    await refresh();
  }

  await refresh();
  return [
    heading("People", "Several people can label one audit at once. Each needs a link of their own."),
    h(
      "div.with-aside",
      panel("Who has access", list),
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

function tokenTable(tokens, revoke) {
  const ends = ({ expireTime }) =>
    new Date(expireTime) < Date.now() ? h("span.badge", "Expired") : day(expireTime);
  const columns = [
    { title: "Name", cell: ({ holder }) => holder },
    { title: "Role", cell: ({ role }) => ROLES[role] },
    { title: "Works until", cell: ends },
    {
      title: h("span.unseen", "Actions"),
      cell: (token) => button("Revoke", () => revoke(token)),
      numeric: true,
    },
  ];
  return table("Tokens", columns, tokens);
}

function invitationView({ holder, role, secret }) {
  const [what, value] =
    role === "ROLE_SERVICE" ? ["Token", secret] : ["Sign-in link", `${location.origin}/#token=${secret}`];
  const [link, status] = [textInput({ readonly: true, value }), h("span", { role: "status" })];
  function copy() {
    link.select();
    // `navigator.clipboard` is missing on plain HTTP.
    fill(status, document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy it.");
  }
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return h(
    "div.notice.stack.tight",
    field(
      `${what} for ${holder}`,
      link,
      "It is shown only now. Whoever has it can read the notes, so send it as you would a password.",
    ),
    local &&
      h("small.hint", "This address works on this computer only. Colleagues elsewhere need a shared server."),
    h("div.row", button("Copy", copy), status),
  );
}
