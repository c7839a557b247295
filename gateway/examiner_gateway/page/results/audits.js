// Every audit that was opened on a dataset, and a new one.

import { may } from "../api/session.js";
import { auditForm, goalText } from "../audit/goal.js";
import { verdictCell } from "../audit/verdict.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";
import { count, dateTime } from "../ui/format.js";
import { estimateText } from "../ui/interval.js";
import { folded, panel, table } from "../ui/layout.js";

export const NEW_AUDIT =
  "A new audit keeps the estimate so far, but its verdict rests on later answers alone. The earlier audits stay listed, " +
  "in the report too: opening audits until one passes proves nothing.";

/**
 * `update` takes the audit on the screen. `audits` are newest first.
 * @param {api.Dataset} dataset
 * @param {api.Audit[]} audits
 */
export function auditsPanel(dataset, audits) {
  const list = h("div");
  const newAuditForm = () => [h("p.muted", NEW_AUDIT), auditForm(dataset, audits[0])];

  /** @param {api.Audit} shown */
  function update(shown) {
    /** @param {api.Audit} audit */
    const opened = (audit) =>
      audit === shown
        ? h("strong", dateTime(audit.createTime))
        : h("a", { href: datasetLink(dataset.name, "results", audit.name) }, dateTime(audit.createTime));
    /** @type {Column<api.Audit>[]} */
    const columns = [
      { title: "Opened", cell: opened },
      { title: "Goal", cell: ({ goal }) => goalText(goal) },
      {
        title: "Matches answered",
        cell: ({ result }) => count(result.estimate.answers),
        numeric: true,
      },
      { title: "Estimate", cell: ({ result }) => estimateText(result.estimate, 1) },
      { title: "Verdict", cell: verdictCell },
    ];
    const rows = audits.map((audit) => (audit.name === shown.name ? shown : audit));
    fill(list, table("Audits", columns, rows));
  }

  return {
    node: panel("Every audit of these matches", list, may("manage") && folded("New audit", newAuditForm)),
    update,
  };
}
