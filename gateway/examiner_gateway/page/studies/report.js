// A study's downloads, and its signatures.

import { download } from "../api/files.js";
import { call, newId } from "../api/rpc.js";
import { holder, may } from "../api/session.js";
import { button, field, form, select, textInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { dateTime, plural } from "../ui/format.js";
import { panel } from "../ui/layout.js";

/**
 * `fields` gives those of the subgroups to include.
 * @param {string} name
 * @param {() => string[]} fields
 * @param {AbortSignal} signal
 */
export function reportPanel(name, fields, signal) {
  const format = select([
    ["html", "Report to read and print (HTML)"],
    ["json", "Report for programs (JSON)"],
    ["xlsx", "Table for Excel (xlsx)"],
    ["csv", "Table as CSV"],
    ["md", "Table as Markdown"],
  ]);
  const action = () =>
    download("StudyService/GetStudyReport", { name, format: format.value, fields: fields() }, signal);
  return panel(
    "Download",
    h(
      "p.muted",
      "The figures as they stand, with any subgroups chosen here, and no text from the notes. Anyone can recompute a report with ",
      h("code", "pattern-examiner verify"),
      " and the file's name.",
    ),
    form({ submit: "Download", action, primary: false }, field("Format", format)),
  );
}

/**
 * @param {() => string[]} fields
 * @param {() => unknown} onChange
 * @param {AbortSignal} signal
 */
export function signingPanel(fields, onChange, signal) {
  /** @type {api.Study} */
  let shown;
  const role = textInput({ maxlength: 100, placeholder: "Clinical lead" });
  const [list, doubts] = [h("ul.plain.stack.tight", { "aria-label": "Signatures" }), h("p.notice")];

  async function action() {
    const request = { name: shown.name, role: role.value, fields: fields(), answers: shown.spent.answers };
    try {
      await call("StudyService/SignStudy", { ...request, requestId: newId() }, { signal });
    } finally {
      onChange();
    }
  }

  /** @param {api.Signature} signature */
  const row = ({ name, signer, role, digest, createTime }) =>
    h(
      "li",
      h("strong", `✓ ${signer}`),
      role && `, ${role}`,
      h(
        "small.hint",
        `${dateTime(createTime)} · digest `,
        h("span.code", { title: digest }, digest.slice(0, 12)),
      ),
      button(
        "Download the signed report",
        () => download("StudyService/GetStudyReport", { name }, signal),
        ".link",
      ),
    );

  const node = panel(
    "Sign-off",
    list,
    h(
      "p.muted",
      "Signing keeps the report as it stands now, under your name. Later answers do not change it.",
    ),
    may("label") && [doubts, form({ submit: `Sign as ${holder()}`, action }, field("Your role", role))],
  );
  return {
    node,
    /** @param {api.Study} study */
    update(study) {
      shown = study;
      const open = study.rules.reduce((sum, { disagreementCount }) => sum + disagreementCount, 0);
      node.hidden =
        study.signatures.length === 0 && ((study.spent.answers === 0 && !study.done) || !may("label"));
      list.hidden = study.signatures.length === 0;
      fill(list, study.signatures.map(row));
      fill(
        doubts,
        !study.done && !study.closed && "The study is still under way. ",
        open > 0 && `${plural(open, "disagreement is", "disagreements are")} not settled.`,
      );
    },
  };
}
