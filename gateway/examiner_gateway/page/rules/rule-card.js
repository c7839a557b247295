// A rule with its versions, their datasets and the latest estimates.

import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { datasetLink, datasetSize } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";
import { moment, plural } from "../ui/format.js";
import { estimateText, intervalBar } from "../ui/interval.js";
import { folded, panel } from "../ui/layout.js";
import { follow } from "../ui/operation.js";
import { guidelineView } from "./guideline.js";

const SHOWN_DATASETS = 3;

export function ruleCard({ title, versions: [latest, ...earlier] }, signal) {
  return panel(
    title,
    versionView(latest, signal),
    earlier.length > 0 &&
      folded(plural(earlier.length, "earlier version"), () =>
        earlier.map((version) => versionView(version, signal)),
      ),
  );
}

function versionView(version, signal) {
  const rows = (datasets) => datasets.map((dataset) => datasetRow(dataset, signal));
  const older = version.datasets.slice(SHOWN_DATASETS);
  return h(
    "div.stack.tight",
    h(
      "div.row",
      h("h3", `Version ${version.number}`),
      version.tag && h("span.badge", version.tag),
      version.pattern && h("code", version.pattern),
    ),
    guidelineView(version),
    rows(version.datasets.slice(0, SHOWN_DATASETS)),
    older.length > 0 && folded(plural(older.length, "older dataset"), () => rows(older)),
  );
}

function datasetRow(dataset, signal) {
  const [estimate, work] = [h("div"), h("div.whole-row")];
  const show = (result) =>
    fill(
      estimate,
      estimateText(result?.estimate, 1),
      intervalBar(result?.estimate),
      h("small.hint", plural(dataset.labelCount, "label")),
    );
  if (dataset.audit)
    call("AuditService/GetAudit", { name: dataset.audit }, { signal }).then(({ result }) => show(result));
  else show();
  if (dataset.operation && !dataset.clustering) follow(dataset.operation, work, signal);

  const toLabel = may("label") && dataset.labelCount < dataset.matchCount;
  return h(
    "div.dataset",
    h(
      "div",
      h("strong", dataset.title),
      h("small.hint", `${datasetSize(dataset)} · ${moment(dataset.createTime)}`),
    ),
    estimate,
    h(
      "div.row",
      toLabel &&
        h(
          "a.button.primary",
          { href: datasetLink(dataset.name, "label") },
          dataset.labelCount ? "Continue labelling" : "Start labelling",
        ),
      h("a.button", { href: datasetLink(dataset.name, "explore") }, "Explore"),
    ),
    work,
  );
}
