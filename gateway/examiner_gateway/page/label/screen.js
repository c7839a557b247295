// Label: matches picked at random, one at a time, beside the guideline. The rule's owner also sees the estimate.

import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { findings } from "../audit/findings.js";
import { auditForm, goalText } from "../audit/goal.js";
import { verdictLine } from "../audit/verdict.js";
import { WHILE_ANSWERING, watch } from "../audit/watch.js";
import { noClustersLine } from "../explore/no-clusters.js";
import { labellingView } from "../labelling/labelling-view.js";
import { Trail } from "../labelling/trail.js";
import { guidelineView, toGuideline } from "../rules/guideline.js";
import { followAudit } from "../rules/next-step.js";
import { notAReviewer } from "../shell/not-a-reviewer.js";
import { datasetHeading, datasetLink } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";
import { shareText } from "../ui/interval.js";
import { empty, panel } from "../ui/layout.js";
import { followOperation } from "../ui/operation.js";
import { labellingProgress } from "../work/progress.js";
import { AssignmentQueue, MATCHES, withReserve } from "./assignment-queue.js";

const AFRESH =
  " It starts afresh, as happens when notes are deleted or imported answers are taken back. The earlier result stays under Results.";

/** @param {RouteIds} ids @param {AbortSignal} signal */
export async function labelScreen({ dataset: id }, signal) {
  const dataset = await call("RuleService/GetDataset", { name: `datasets/${id}` }, { signal });
  const [top, isOwner] = [datasetHeading(dataset, "label"), may("manage")];
  if (!may("label")) return [top, notAReviewer()];
  if (!dataset.audit) return [top, h("div.medium", panel("Before the first label", auditForm(dataset)))];

  const audit = await call("AuditService/GetAudit", { name: dataset.audit }, { signal });
  if (audit.closed)
    return [
      top,
      empty("Nothing is left to label", h("p", "The notes have been deleted. The results stand.")),
    ];
  const queue = new AssignmentQueue(
    withReserve(MATCHES, audit.matchCount),
    audit.name,
    [dataset.name],
    signal,
  );
  const load = () => call("AuditService/GetAudit", { name: queue.name }, { signal });
  const [verdict, estimate] = [h("div.verdict-place"), h("div.stack.tight")];
  /** @param {api.Audit} latest */
  function show(latest) {
    followAudit(latest);
    const notice =
      latest.name !== audit.name &&
      `A new audit has been opened (${goalText(latest.goal)}). Your answers now go to it.${latest.inheritedDraws > 0 ? "" : AFRESH}`;
    fill(
      verdict,
      notice && h("p.notice", { role: "status" }, notice),
      isOwner ? verdictLine(latest) : labellingProgress(latest),
    );
    fill(estimate, findings(latest, true));
  }
  const refresh = watch(audit, load, show, signal, WHILE_ANSWERING);
  queue.addEventListener("change", () => queue.name === audit.name || refresh());

  return [
    top,
    verdict,
    h(
      "div.with-aside",
      matchPanel(queue, signal),
      h(
        "aside.stack.compact",
        panel("What counts as OK", guidelineView(dataset.version)),
        isOwner && [
          dataset.recall && (await recallPanel(dataset, signal)),
          panel("How precise is the rule?", estimate),
          dataset.operation && !dataset.clustering && backgroundWork(dataset.operation, signal),
          noClustersLine(dataset),
        ],
      ),
    ),
  ];
}

/** @param {AssignmentQueue<api.Match>} queue @param {AbortSignal} signal */
export function matchPanel(queue, signal) {
  const view = labellingView(queue, signal, { trail: Trail.ofScreen() });
  queue.addEventListener("change", view.refresh);
  return h(
    "section.panel.stack",
    { "aria-label": "Match" },
    h("h2", "Is the highlighted match right?"),
    toGuideline(),
    view.node,
  );
}

/**
 * Labels narrow the recall too. This says when reading would do more.
 * @param {api.Dataset} dataset
 * @param {AbortSignal} signal
 */
async function recallPanel(dataset, signal) {
  const body = h("div.stack.tight");
  const load = () => call("RecallService/GetRecall", { name: dataset.recall }, { signal });
  const read = h(
    "p.notice",
    "Reading would now narrow it more. ",
    h("a", { href: datasetLink(dataset.name, "read") }, "Read passages"),
  );
  /** @param {api.Recall} recall */
  const show = ({ result }) =>
    fill(
      body,
      h("p", "Recall: ", shareText(result?.recall, 1)),
      result && !result.done && !result.needsLabels && read,
    );
  watch(await load(), load, show, signal, WHILE_ANSWERING);
  return panel("How much does the rule find?", body);
}

/** @param {string} operation @param {AbortSignal} signal */
function backgroundWork(operation, signal) {
  const node = panel(
    "In the background",
    h(
      "p.muted",
      "The tool is sorting similar matches into groups. You need do nothing for it, and can label in the meantime. Every answer counts.",
    ),
  );
  node.classList.add("without-stages");
  followOperation(operation, node, signal).then(() => node.remove());
  return node;
}
