// An audit's report: signing it, and an unsigned copy.

import { download } from "../api/files.js";
import { call, newId } from "../api/rpc.js";
import { button, form, tickBox } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { asEstimate, isKnown, isTooWide } from "../ui/interval.js";
import { forEngineers, panel } from "../ui/layout.js";
import { signingPanel } from "./signing.js";

/**
 * `update` takes the audit and any recall audit, as they are on the screen.
 * @param {api.Dataset} dataset
 * @param {string} name
 * @param {() => unknown} onChange
 * @param {AbortSignal} signal
 */
export function reportPanels(dataset, name, onChange, signal) {
  const ticks = dataset.metadataFields.map((value) => tickBox(value, { value }));
  const fields = () => ticks.filter(({ control }) => control.checked).map(({ control }) => control.value);
  const text = tickBox(
    "Include text from the notes",
    {},
    "Adds a few short quotes from the notes, as examples of what the rule finds and of its mistakes. Keep such a report as safe as the notes.",
  );
  /** @type {{ labelCount: number, readCount?: number }} */
  let seen;

  const signing = signingPanel({
    sign: (who) =>
      call(
        "AuditService/SignAudit",
        { name, ...who, fields: fields(), ...seen, requestId: newId() },
        { signal },
      ),
    read: () => download("AuditService/GetReport", { name, format: "html", fields: fields() }, signal),
    download: (name) => download("AuditService/GetReport", { name }, signal),
    onChange,
  });

  /** @param {string} format */
  function unsigned(format) {
    const request = { name, format, fields: fields(), withText: text.control.checked };
    return download("AuditService/GetReport", request, signal);
  }

  const copy = panel(
    "Unsigned copy",
    h("p.muted", "The report as it stands."),
    form(
      { submit: "Download the report", action: () => unsigned("html"), primary: false },
      ticks.length > 0 &&
        h(
          "fieldset",
          h("legend", "Add subgroups by"),
          h("div.row", ticks),
          h("small.hint", "They go into a report that you sign now, too."),
        ),
      text,
    ),
    forEngineers(
      "For engineers: the report for programs",
      h(
        "div",
        button("Download as JSON", () => unsigned("json")),
      ),
      h(
        "p.muted",
        "Recompute any report with ",
        h("code", "pattern-examiner verify"),
        " and the file's name.",
      ),
    ),
  );
  return {
    nodes: [signing.node, copy],
    /** @param {api.Audit} audit @param {api.Recall} [recall] */
    update(audit, recall) {
      seen = { labelCount: audit.labelCount, readCount: recall?.result?.readCount };
      const hasGoal = Boolean(audit.goal?.bar || audit.goal?.width);
      signing.update({
        signatures: audit.signatures,
        begun: isKnown(audit.result.estimate),
        unfinished: [
          hasGoal && !audit.result.done && "More labels are needed before you can stop.",
          recall && !isSettled(recall) && "The recall needs more passages read.",
        ]
          .filter(Boolean)
          .join(" "),
        disagreements: audit.disagreementCount + (recall?.disagreementCount ?? 0),
      });
    },
  };
}

/** Whether it has a figure to quote, and has reached any goal. @param {api.Recall} recall */
function isSettled({ goal, result }) {
  if ((goal.bar || goal.width) && !result?.done) return false;
  const found = asEstimate(result?.recall);
  return isKnown(found) && !isTooWide(found);
}
