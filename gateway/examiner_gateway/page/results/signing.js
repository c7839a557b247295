// Signing a report, and the signatures that it has.

import { holder, may, ownsInstallation } from "../api/session.js";
import { button, field, form, textInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { dateTime, plural } from "../ui/format.js";
import { panel } from "../ui/layout.js";

/**
 * `onChange` is called after each try, since a refusal means that the figures moved.
 * @param {object} options
 * @param {(who: { signer: string, role: string }) => Promise<unknown>} options.sign
 * @param {() => unknown} options.read downloads the report as it would be signed
 * @param {(signature: string) => unknown} options.download
 * @param {() => unknown} options.onChange
 */
export function signingPanel({ sign, read, download, onChange }) {
  const name = textInput({ maxlength: 100, required: true, pattern: ".*\\S.*", autocomplete: "name" });
  const role = textInput({ maxlength: 100, placeholder: "Clinical lead" });
  const [list, doubts] = [h("ul.plain.stack.tight", { "aria-label": "Signatures" }), h("p.notice")];

  async function action() {
    try {
      await sign({ signer: name.value, role: role.value });
      name.value = role.value = "";
    } finally {
      await onChange();
    }
    list.querySelector("button")?.focus();
  }

  /** @param {api.Signature} signature @param {number} place */
  const row = ({ name, signer, role, digest, createTime }, place) =>
    h(
      "li.stack.tight",
      h(
        "div",
        h("strong", `✓ Signed by ${signer}`),
        role && `, ${role}`,
        h(
          "small.hint",
          `${dateTime(createTime)}. The report's check code, which tells it from any other, starts with `,
          h("span.code", digest.slice(0, 12).match(/.{4}/g).join(" ")),
        ),
      ),
      h(
        "div",
        button("Download the signed report", () => download(name), place === 0 ? ".primary" : ""),
      ),
    );

  const signer = form(
    { submit: ownsInstallation() ? "Sign the report" : `Sign as ${holder()}`, action },
    ownsInstallation() && field("Your name", name),
    field("Your role", role),
  );
  const signing = h(
    "div.stack",
    h(
      "p.muted",
      "Signing keeps the report as it stands now, under your name. Later answers do not change it. It holds no text from the notes.",
    ),
    h("div", button("Download it to read first", read)),
    doubts,
    signer,
  );
  const place = h("div");
  const node = panel("Sign the report", list, may("label") && place);
  let listed = "";
  return {
    node,
    /** @param {{ signatures: api.Signature[], begun: boolean, unfinished: string, disagreements: number }} state */
    update({ signatures, begun, unfinished, disagreements }) {
      node.hidden = signatures.length === 0 && !(begun && may("label"));
      list.hidden = signatures.length === 0;
      signer.querySelector("[type=submit]").classList.toggle("primary", list.hidden);
      if (listed !== JSON.stringify(signatures)) {
        fill(list, signatures.map(row));
        // Someone else's signature does not close a form that is being filled in.
        const open = Boolean(name.value || role.value);
        fill(place, list.hidden ? signing : h("details", { open }, h("summary", "Add a signature"), signing));
      }
      listed = JSON.stringify(signatures);
      fill(
        doubts,
        unfinished && `${unfinished} `,
        disagreements > 0 &&
          `${plural(disagreements, "disagreement has", "disagreements have")} no final answer yet.`,
      );
    },
  };
}
