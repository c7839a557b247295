// Read: the recall audit's passages, one at a time, beside the guideline. The rule's owner also sees the estimate.

import { unsavedReadings } from "../api/outbox.js";
import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { goalText } from "../audit/goal.js";
import { WHILE_ANSWERING, watch } from "../audit/watch.js";
import { AssignmentQueue, withReserve } from "../label/assignment-queue.js";
import { Trail } from "../labelling/trail.js";
import { recallFindings, recallLine } from "../recall/findings.js";
import { recallForm, WHAT_IT_IS } from "../recall/open.js";
import { guidelineView, toGuideline } from "../rules/guideline.js";
import { notAReviewer } from "../shell/not-a-reviewer.js";
import { datasetHeading } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";
import { empty, panel } from "../ui/layout.js";
import { readingProgress } from "../work/progress.js";
import { readingView } from "./reading-view.js";

/** @type {import("../label/assignment-queue.js").Units<api.Passage>} */
const PASSAGES = {
  // Most passages take a few seconds.
  queueSize: 10,
  words: {
    one: "passage",
    many: "passages",
    verb: "read",
    meanwhile: "You can label matches in the meantime.",
  },
  unsaved: unsavedReadings,
  async assign(request, options) {
    const response = await call("RecallService/AssignPassages", request, options);
    return { ...response, items: response.passages };
  },
};

/** @param {RouteIds} ids @param {AbortSignal} signal */
export async function readScreen({ dataset: id }, signal) {
  const dataset = await call("RuleService/GetDataset", { name: `datasets/${id}` }, { signal });
  const top = datasetHeading(dataset, "read");
  if (!may("label")) return [top, notAReviewer()];
  const deleted = empty("Nothing is left to read", h("p", "The notes have been deleted. Any results stand."));
  if (dataset.expired) return [top, deleted];
  if (!dataset.recall)
    return [
      top,
      h("div.medium", panel("How much does the rule miss?", h("p", WHAT_IT_IS), recallForm(dataset))),
    ];

  const recall = await call("RecallService/GetRecall", { name: dataset.recall }, { signal });
  if (recall.closed) return [top, deleted];
  const queue = new AssignmentQueue(
    withReserve(PASSAGES, recall.passageCount),
    recall.name,
    [dataset.name],
    signal,
  );
  const load = () => call("RecallService/GetRecall", { name: queue.name }, { signal });
  const [verdict, estimate] = [h("div.verdict-place"), h("div.stack.tight")];
  const done = h("p.unseen", { role: "status" });
  /** @param {api.Recall} latest */
  function show(latest) {
    const notice =
      latest.name !== recall.name &&
      `A new recall audit has been opened (${goalText(latest.goal, "found")}). Your answers now go to it.`;
    fill(
      verdict,
      notice && h("p.notice", { role: "status" }, notice),
      may("manage") ? recallLine(latest) : readingProgress(latest),
    );
    fill(estimate, recallFindings(latest, true));
    const spoken = latest.result?.done ? "You can stop reading." : "";
    if (done.textContent !== spoken) fill(done, spoken);
  }
  const refresh = watch(recall, load, show, signal, WHILE_ANSWERING);
  const view = readingView(queue, signal, { trail: Trail.ofScreen() });
  queue.addEventListener("change", view.refresh);
  queue.addEventListener("change", () => queue.name === recall.name || refresh());

  return [
    top,
    verdict,
    h(
      "div.with-aside",
      h(
        "section.panel.stack",
        { "aria-label": "Passage" },
        h("h2", "Did the rule miss anything in the blue passage?"),
        toGuideline(),
        view.node,
      ),
      h(
        "aside.stack.compact",
        panel(
          "What the rule should find",
          guidelineView(dataset.version),
          h(
            "small.hint",
            "A mention is any text that would be OK as a match. Mark those that the rule missed. If part of one is yellow, the rule found it.",
          ),
        ),
        may("manage") && panel("How much does the rule find?", estimate),
      ),
    ),
    done,
  ];
}
