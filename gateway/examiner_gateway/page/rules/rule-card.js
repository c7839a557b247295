// A rule with its timeline, its versions, their datasets and the latest estimates.

import { may } from "../api/session.js";
import { verdictBadge } from "../audit/verdict.js";
import { outcomeOf, startCheck } from "../checks/outcome.js";
import { comparisonChooser } from "../compare/chooser.js";
import { deleteButton } from "../deleting/dialog.js";
import { noClustersLine } from "../explore/no-clusters.js";
import { passages } from "../recall/findings.js";
import { studyLinks, withDataset } from "../studies/links.js";
import { button } from "../ui/controls.js";
import { datasetExpiry, datasetLink, datasetSize } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";
import { dateTime, plural } from "../ui/format.js";
import { asEstimate, countText, estimateText, intervalBar, isTooWide, shareText } from "../ui/interval.js";
import { folded } from "../ui/layout.js";
import { followOperation } from "../ui/operation.js";
import { guidelineView } from "./guideline.js";
import { nextStepBar } from "./next-step.js";
import { sampleOffer } from "./sample.js";
import { loadStatus } from "./status.js";
import { precisionOf, timeline } from "./timeline.js";

/** @import { DatasetStatus } from "./timeline.js" */

const SHOWN_DATASETS = 3;
const PLOTTED = { datasets: 30, audits: 10 };

/**
 * A rule's datasets that have an audit with labels.
 * @param {api.Rule} rule
 */
export const auditedDatasets = ({ versions }) =>
  versions.flatMap(({ datasets }) => datasets).filter(({ audit, labelCount }) => audit && labelCount > 0);

/** @param {api.Rule} rule @param {api.Study[]} studies @param {AbortSignal} signal */
export function ruleCard(rule, studies, signal) {
  const inView = datasetsInView(rule);
  const open = rule.versions.filter(({ datasets }) => datasets.some((dataset) => inView.has(dataset)));
  const earlier = rule.versions.filter((version) => !open.includes(version));
  /** @type {Map<api.Dataset, Promise<DatasetStatus>>} */
  const statuses = new Map();
  /** @param {api.Dataset} dataset */
  function status(dataset) {
    if (!statuses.has(dataset)) statuses.set(dataset, loadStatus(dataset, signal));
    return statuses.get(dataset);
  }
  const audited = auditedDatasets(rule);
  /** @param {api.Dataset} dataset */
  const row = (dataset) =>
    datasetRow(
      dataset,
      status(dataset),
      audited.length > 0 && !audited.includes(dataset),
      withDataset(studies, dataset),
      signal,
    );

  const timelinePlace = h("div");
  Promise.all(plotted(rule).map(status)).then((entries) => fill(timelinePlace, timeline(entries)));
  return h(
    "section.panel.stack",
    { "aria-label": rule.title },
    h("div.upkeep", h("h2", rule.title), deleteButton("Delete this rule", { target: rule.name })),
    nextStepBar(rule, () => studies, status),
    timelinePlace,
    open.map((version) => versionView(version, row, inView)),
    earlier.length > 0 &&
      folded(plural(earlier.length, "earlier version"), () =>
        earlier.map((version) => versionView(version, row, inView)),
      ),
    comparisonChooser(rule, signal),
  );
}

/** @param {api.Rule} rule */
const oldestFirst = ({ versions }) =>
  versions
    .flatMap(({ datasets }) => datasets)
    .sort((a, b) => Date.parse(a.createTime) - Date.parse(b.createTime));

/**
 * What is never folded away: the latest version, and the newest audit, labelled audit and check of any version.
 * @param {api.Rule} rule
 */
function datasetsInView(rule) {
  const [all, labelled] = [oldestFirst(rule), auditedDatasets(rule)];
  return new Set([
    rule.versions[0].datasets[0],
    all.findLast(({ audit }) => audit),
    all.findLast((dataset) => labelled.includes(dataset)),
    all.findLast(({ check }) => check),
  ]);
}

/**
 * The latest datasets, oldest first. A month of nightly checks must not push the audits out.
 * @param {api.Rule} rule
 */
function plotted(rule) {
  const all = oldestFirst(rule);
  const audits = all.filter(({ audit }) => audit).slice(-PLOTTED.audits);
  return all.filter((dataset, index) => index >= all.length - PLOTTED.datasets || audits.includes(dataset));
}

/**
 * @param {api.RuleVersion} version
 * @param {(dataset: api.Dataset) => Child} row
 * @param {Set<api.Dataset>} inView
 */
function versionView(version, row, inView) {
  const shown = version.datasets.filter((dataset, index) => index < SHOWN_DATASETS || inView.has(dataset));
  const older = version.datasets.filter((dataset) => !shown.includes(dataset));
  return h(
    "div.stack.tight",
    h(
      "div.row",
      h("h3", `Version ${version.number}`),
      version.tag && h("span.badge", version.tag),
      version.pattern && h("code", version.pattern),
    ),
    guidelineView(version),
    shown.map(row),
    older.length > 0 && folded(plural(older.length, "older dataset"), () => older.map(row)),
  );
}

/**
 * @param {api.Dataset} dataset
 * @param {Promise<DatasetStatus>} status
 * @param {boolean} checkable
 * @param {api.Study[]} studies
 * @param {AbortSignal} signal
 */
function datasetRow(dataset, status, checkable, studies, signal) {
  const [found, work] = [h("div"), h("div.whole-row")];
  const onlyStudied = studies.length > 0 && !dataset.audit && !dataset.recall && !dataset.check;
  status.then((entry) => fill(found, !onlyStudied && statusView(entry), studyLinks(studies)));
  if (dataset.operation && !dataset.clustering) followOperation(dataset.operation, work, signal);

  /** @param {string} text @param {string} path */
  const link = (text, path, tone = "") =>
    h(`a.button${tone}`, { href: datasetLink(dataset.name, path) }, text);
  const hasMatches = dataset.matchCount > 0;
  const onlyChecked = dataset.check && !dataset.audit;
  const toLabel =
    may("label") &&
    !onlyChecked &&
    !onlyStudied &&
    !dataset.expired &&
    dataset.labelCount < dataset.matchCount;
  const about = { title: "Compare these matches with the audited ones, without labels" };
  return h(
    "div.dataset",
    h(
      "div",
      h("strong", dataset.title),
      h("small.hint", `${datasetSize(dataset)} · ${dateTime(dataset.createTime)}`),
    ),
    found,
    h(
      "div.row",
      toLabel &&
        link(
          dataset.labelCount ? "Continue labelling" : "Start labelling",
          "label",
          may("manage") ? "" : ".primary",
        ),
      may("label") && dataset.recall && !dataset.expired && link("Continue reading", "read"),
      checkable &&
        !dataset.check &&
        may("manage") &&
        button("Check for changes", () => startCheck(dataset.name), "", about),
      onlyStudied
        ? h("a.button", { href: `#/${studies[0].name}` }, "Results")
        : onlyChecked
          ? link("See the check", "check")
          : hasMatches && link("Results", "results"),
      hasMatches && !dataset.expired && link("Explore", "explore"),
      may("manage") &&
        !dataset.expired &&
        (dataset.labelCount + dataset.hintCount > 0 || (onlyStudied && !hasMatches)) &&
        link("Improve", "improve"),
    ),
    may("manage") && !onlyChecked && sampleOffer(dataset, "results"),
    h(
      "div.whole-row.upkeep",
      datasetExpiry(dataset) && h("p.hint", `${datasetExpiry(dataset)}.`),
      noClustersLine(dataset, ".hint"),
      deleteButton("Delete this dataset", { target: dataset.name }),
    ),
    work,
  );
}

/** @param {DatasetStatus} status */
function statusView(status) {
  const { dataset, audit, check, recall, comparison } = status;
  const estimate = precisionOf(status);
  const outcome = check && outcomeOf(check);
  const checkBadge = outcome && h(`span.badge${outcome.tone}`, outcome.text);
  if (dataset.matchCount === 0) return [checkBadge, h("small.hint", "The rule found nothing in this batch.")];
  if (check && !audit && !comparison)
    return [checkBadge, h("small.hint", "Checked without labels, so there is no estimate.")];
  return [
    h("div.row", estimateText(estimate, 1), audit && verdictBadge(audit)),
    intervalBar(estimate, audit?.goal.bar),
    h(
      "small.hint",
      plural(dataset.labelCount, "label"),
      estimate !== audit?.result.estimate && [
        " · from ",
        h("a", { href: `#/${comparison.name}` }, "the comparison"),
      ],
      !recall && " · recall not measured",
    ),
    recall && h("div.recall", recallStatus(recall)),
  ];
}

/** @param {api.Recall} recall */
function recallStatus(recall) {
  const { result, goal } = recall;
  const found = asEstimate(result?.recall);
  return [
    h("div.row", h("span", "Recall ", shareText(result?.recall, 1)), verdictBadge(recall)),
    intervalBar(found, goal.bar),
    found &&
      !isTooWide(found) &&
      h("small.hint", "F1 ", shareText(result.f1, 1), " · missed: ", countText(asEstimate(result.missed))),
    h("small.hint", `${passages(result?.readCount ?? 0)} read`),
  ];
}
