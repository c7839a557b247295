// Downloads a dataset's matches as a table.

import { downloadParts, saveFile } from "../api/files.js";
import { idOf, newId } from "../api/rpc.js";
import { field, form, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { forEngineers, panel } from "../ui/layout.js";

/** @param {api.Dataset} dataset @param {AbortSignal} signal */
export function exportPanel({ name }, signal) {
  /** @param {string} submit @param {string} label @param {SelectOption[]} formats */
  function exportForm(submit, label, formats) {
    const format = select(formats);
    async function action() {
      const request = { name, format: format.value, requestId: newId() };
      const table = await downloadParts("RuleService/ExportMatches", request, signal);
      saveFile(`matches-${idOf(name)}.${request.format}`, table, signal);
    }
    return form({ submit, action, inline: true }, field(label, format));
  }
  return panel(
    "Export",
    h(
      "p.muted",
      "A table of every match, with its label if it has one, and the tool's guess at whether it is right, from 0 (no) to 1 (yes). The file holds text from the notes.",
    ),
    exportForm("Export the matches", "File type", [
      ["csv", "Plain table (CSV)"],
      ["xlsx", "Excel (xlsx)"],
    ]),
    forEngineers(
      "For engineers: files for programs",
      exportForm("Export for a program", "Kind of file", [
        ["jsonl", "JSON Lines"],
        ["parquet", "Parquet"],
      ]),
    ),
  );
}
