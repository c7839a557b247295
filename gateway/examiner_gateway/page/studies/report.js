// A study's downloads, and its signatures.

import { download } from "../api/files.js";
import { call, newId } from "../api/rpc.js";
import { signingPanel } from "../results/signing.js";
import { field, form, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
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
export function studySigning(fields, onChange, signal) {
  /** @type {api.Study} */
  let shown;
  const { node, update } = signingPanel({
    sign(who) {
      const request = { name: shown.name, ...who, fields: fields(), answers: shown.spent.answers };
      return call("StudyService/SignStudy", { ...request, requestId: newId() }, { signal });
    },
    read: () =>
      download("StudyService/GetStudyReport", { name: shown.name, format: "html", fields: fields() }, signal),
    download: (name) => download("StudyService/GetStudyReport", { name }, signal),
    onChange,
  });
  return {
    node,
    /** @param {api.Study} study */
    update(study) {
      shown = study;
      update({
        signatures: study.signatures,
        begun: study.spent.answers > 0 || study.done,
        unfinished: study.done || study.closed ? "" : "The study is still under way.",
        disagreements: study.rules.reduce((sum, { disagreementCount }) => sum + disagreementCount, 0),
      });
    },
  };
}
