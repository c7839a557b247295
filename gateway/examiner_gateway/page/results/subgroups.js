// An audit's estimates by cluster, by reason, or by a metadata field's values.

import { coalesce } from "../api/repeat.js";
import { call, listAll } from "../api/rpc.js";
import {
  clusterName,
  clusterNumber,
  FEWEST_LABELS,
  isGuessed,
  wrongCount,
  wrongText,
} from "../explore/cluster-parts.js";
import { noClustersLine } from "../explore/no-clusters.js";
import { reasonText } from "../labelling/answers.js";
import { field, select } from "../ui/controls.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";
import { count, plural, sentenceCase } from "../ui/format.js";
import { estimateText, intervalBar, isKnown, rangeText } from "../ui/interval.js";
import { panel, table } from "../ui/layout.js";

export const CHANCE =
  "Where a range is given, the true figure very likely lies in it (its 95% interval). About one range in twenty misses it by chance.";
const ESTIMATE = "A group has an estimate once five of its matches are answered, one of them on Label.";
const TYPICAL = "The typical match shows its group's wording. It need not be one of the wrong ones.";
const GUESS =
  "A rough guess is given for a group with too few answers of its own. It is based on the answers for similar matches, may be far out, and is not in the report.";

/** @param {api.Dataset} dataset @param {string} audit @param {AbortSignal} signal */
export function subgroupsPanel(dataset, audit, signal) {
  /** @param {string} field */
  const subgroups = (field) =>
    listAll("AuditService/ListSubgroups", "subgroups", { parent: audit, field }, { signal });
  /** @type {{ title: string, view: () => Promise<Child> }[]} */
  const views = [
    { title: "Groups of similar wording", view: () => byCluster(dataset, audit, signal) },
    { title: "Reason for Not OK", view: async () => byReason(await subgroups("")) },
    ...dataset.metadataFields.map((name) => ({
      title: name,
      view: async () => byValue(name, await subgroups(name)),
    })),
  ];
  const body = h("div.stack.tight.subgroups");
  const update = coalesce(async () => {
    const content = await views[by.selectedIndex]
      .view()
      .catch((error) => h("p.problem", { role: "alert" }, error.message));
    fill(body, content);
  });
  const by = select(
    views.map(({ title }, index) => [String(index), title]),
    "0",
    { onchange: update },
  );
  return { node: panel("Where is the rule wrong?", field("Split by", by), body), update };
}

/** @param {api.Dataset} dataset @param {string} audit @param {AbortSignal} signal */
async function byCluster(dataset, audit, signal) {
  if (audit !== dataset.reportedAudit)
    return h("p.muted", "Only one audit is split by wording here. This one's report has its own groups.");
  const latest = await call("RuleService/GetDataset", { name: dataset.name }, { signal });
  const { clustering } = latest;
  /** @param {Child} content @param {...(string | number)} parts */
  const link = (content, ...parts) =>
    h("a", { href: datasetLink(dataset.name, "explore", ...parts) }, content);
  if (!clustering)
    return (
      noClustersLine(latest, ".muted") ??
      h("p.muted", "These matches are still being grouped. ", link("Go to Explore"))
    );
  const clusters = await listAll(
    "ClusteringService/ListClusters",
    "clusters",
    { parent: clustering },
    { signal },
  );
  const worstFirst = clusters.toSorted((a, b) => (wrongCount(b.audit) ?? -1) - (wrongCount(a.audit) ?? -1));
  const rows = worstFirst.map((one) => ({
    title: link([clusterNumber(one), " ", clusterName(one)], clustering, one.number),
    group: one.audit,
  }));
  return groupTable(
    "Group, with a typical match",
    rows,
    {
      title: "How many are wrong",
      cell: ({ group }) => wrongText(group) ?? h("span.muted", "no estimate yet"),
    },
    rows.some(({ group }) => isGuessed(group)) ? `${TYPICAL} ${GUESS}` : TYPICAL,
  );
}

/** @param {string} name @param {api.Subgroup[]} subgroups */
function byValue(name, subgroups) {
  const rows = subgroups.map(({ value, group }) => ({ title: value || h("span.muted", "no value"), group }));
  return groupTable(name, rows);
}

/** @typedef {{ title: Child, group: api.GroupEstimate }} GroupRow */

/** @type {Column<GroupRow>} */
const PRECISION = {
  title: "Precision",
  cell: ({ group: { estimate, labelled, size } }) =>
    isKnown(estimate) && labelled < Math.min(FEWEST_LABELS, size)
      ? rangeText(estimate)
      : [estimateText(estimate), intervalBar(estimate)],
};

/** @param {string} title @param {GroupRow[]} rows */
function groupTable(title, rows, figure = PRECISION, basis = ESTIMATE) {
  /** @type {Column<GroupRow>[]} */
  const columns = [
    { title, cell: (row) => h("div.group-name", row.title) },
    { title: "Matches", cell: ({ group }) => count(group.size), numeric: true },
    { title: "Labelled", cell: ({ group }) => count(group.labelled), numeric: true },
    { title: "OK", cell: ({ group }) => count(group.ok), numeric: true },
    figure,
  ];
  return [
    table("Subgroups", columns, rows),
    h("small.hint", `${plural(rows.length, "group")} in all. ${basis} ${CHANCE}`),
  ];
}

/** @param {api.Subgroup[]} subgroups */
function byReason(subgroups) {
  if (subgroups.length === 0) return h("p.muted", "No match has been labelled Not OK yet.");
  /** @type {Column<api.Subgroup>[]} */
  const columns = [
    {
      title: "Reason",
      cell: ({ value }) => (value ? sentenceCase(reasonText(value)) : h("span.muted", "No reason given")),
    },
    { title: "Labels", cell: ({ labelCount }) => count(labelCount), numeric: true },
    {
      title: "Share of all matches",
      cell: ({ share }) => [estimateText(share, 1, "wrong"), intervalBar(share)],
    },
  ];
  return [table("Subgroups", columns, subgroups), h("small.hint", CHANCE)];
}
