// Downloads an audit's report.

import { download } from "../api/files.js";
import { field, form, select, tickBox } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { panel } from "../ui/layout.js";

/** @param {api.Dataset} dataset @param {string} name @param {AbortSignal} signal */
export function reportPanel(dataset, name, signal) {
  const format = select([
    ["html", "HTML, to read and print"],
    ["json", "JSON, for programs"],
  ]);
  const fields = dataset.metadataFields.map((value) => tickBox(value, { value }));
  const text = tickBox(
    "Include text from the notes",
    {},
    "Clusters' names and some wrong matches. Keep such a report as safe as the notes.",
  );

  function action() {
    const chosen = fields.filter(({ control }) => control.checked).map(({ control }) => control.value);
    const request = { name, format: format.value, fields: chosen, withText: text.control.checked };
    return download("AuditService/GetReport", request, signal);
  }

  return panel(
    "Report",
    h(
      "p.muted",
      "One file to sign and pass on. Anyone can recompute its figures with ",
      h("code", "pattern-examiner verify"),
      " and the file's name.",
    ),
    form(
      { submit: "Download the report", action },
      fields.length > 0 && h("fieldset", h("legend", "Add subgroups by"), h("div.row", fields)),
      text,
      field("Format", format),
    ),
  );
}
