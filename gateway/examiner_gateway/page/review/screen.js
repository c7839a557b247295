// Review: settling disagreements, correcting one's own answers, and reading everyone's comments.

import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { agreementView } from "../audit/agreement.js";
import { watch } from "../audit/watch.js";
import { guidelineView } from "../rules/guideline.js";
import { notAReviewer } from "../shell/not-a-reviewer.js";
import { studiesOf, studyLinks } from "../studies/links.js";
import { datasetHeading } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";
import { panel, tabs } from "../ui/layout.js";
import { commentsTab } from "./comments.js";
import { disagreementsTab } from "./disagreements.js";
import { ON_MATCHES, ON_PASSAGES, withAttributes } from "./disputes.js";
import { ownAnswersTab } from "./own-answers.js";
import { ownReadingsTab } from "./own-readings.js";

/** @param {RouteIds} ids @param {AbortSignal} signal */
export async function reviewScreen({ dataset: id, tab }, signal) {
  const dataset = await call("RuleService/GetDataset", { name: `datasets/${id}` }, { signal });
  const top = datasetHeading(dataset, "review");
  if (!may("label")) return [top, notAReviewer()];
  const studies = await studiesOf(dataset, signal);
  const load = () => call("AuditService/GetAudit", { name: dataset.audit }, { signal });
  const audit = dataset.audit && (await load());
  const isUndisputed = !tab && studies.length === 0 && audit?.disagreementCount === 0;
  // A study counts disputed matches and passages together.
  const onPassages =
    tab === "passages" || (tab === "any" && (await ON_MATCHES.load(dataset.name, signal)).length === 0);
  /** @type {Tab[]} */
  const entries = [
    {
      title: "Disagreements",
      content: (own) => disagreementsTab(studies.length > 0 ? withAttributes() : ON_MATCHES, dataset, own),
    },
    { title: "Your answers", chosen: isUndisputed, content: (own) => ownAnswersTab(dataset, own) },
  ];
  if (dataset.recall || studies.length > 0)
    entries.push(
      {
        title: "Disputed passages",
        chosen: onPassages,
        content: (own) => disagreementsTab(ON_PASSAGES, dataset, own),
      },
      { title: "Your passages", content: (own) => ownReadingsTab(dataset, own) },
    );
  entries.push({
    title: "Comments",
    chosen: tab === "comments",
    content: (own) => commentsTab(dataset, own),
  });
  return [
    top,
    h(
      "div.with-aside",
      h("section.panel.review", tabs("Review", entries, signal)),
      h(
        "aside.stack.compact",
        studyLinks(studies, "p.notice"),
        panel("What counts as OK", guidelineView(dataset.version)),
        audit && agreementPanel(audit, load, signal),
      ),
    ),
  ];
}

/** @param {api.Audit} first @param {() => Promise<api.Audit>} load @param {AbortSignal} signal */
function agreementPanel(first, load, signal) {
  const body = h("div.stack.tight");
  watch(first, load, (audit) => fill(body, agreementView(audit)), signal);
  return panel("Do reviewers agree?", body);
}
