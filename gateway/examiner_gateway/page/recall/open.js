// Opens a recall audit.

import { call, newId } from "../api/rpc.js";
import { goalFields, RECALL_GOALS } from "../audit/goal.js";
import { sampleOffer } from "../rules/sample.js";
import { go } from "../shell/router.js";
import { button, form } from "../ui/controls.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";

export const WHAT_IT_IS =
  "Labels say nothing about what the rule missed. For that, read short passages picked at random from all the notes, " +
  "and mark what it should have matched. This gives the recall, or sensitivity. If the notes hold 100 true mentions and the rule finds 80, its recall is 80%.";

const ONLY_MATCHED =
  "Then the recall would come out too high, since the notes in which the rule found nothing are missing. " +
  "Import all the notes that the rule ran on, and measure the recall there.";

/**
 * The fields start as those of the recall audit `like`.
 * @param {api.Dataset} dataset
 * @param {api.Recall} [like]
 */
export function recallForm(dataset, like) {
  if (dataset.needsSample) return sampleOffer(dataset, "read");
  const fields = goalFields(like, RECALL_GOALS);

  /** @param {boolean} whole */
  async function open(whole) {
    // A recall audit stays listed for good, so do not open a second one just because this tab is out of date.
    const latest = await call("RuleService/GetDataset", { name: dataset.name });
    if (latest.recall !== dataset.recall)
      throw new Error("A recall audit has just been opened here. Reload the page to see it.");
    const recall = { ...fields.read(), whole };
    await call("RecallService/CreateRecall", { parent: dataset.name, recall, requestId: newId() });
    go(datasetLink(dataset.name, "read"));
  }

  const { action, question } = askingIfWhole(open, like?.whole);
  return h("div.stack", form({ submit: "Start reading", action }, fields.node), question);
}

/**
 * A form's `action`, and the place for the `question` that it asks if every note holds a match.
 * @param {(whole: boolean) => Promise<unknown>} open
 */
export function askingIfWhole(open, vouched = false) {
  const question = h("div");

  function ask() {
    const [title, advice] = ["Are these all the notes that the rule ran on?", h("p", { role: "status" })];
    const node = h(
      "div.notice.stack.tight",
      { role: "group", "aria-label": title, tabindex: -1 },
      h("strong", title),
      h("p", "Every note here holds a match, as happens when those without one were left out."),
      h(
        "div.row",
        button("Yes, none was left out", () => open(true)),
        button("No, or I do not know", () => fill(advice, ONLY_MATCHED)),
      ),
      advice,
    );
    fill(question, node);
    node.focus();
  }

  async function action() {
    fill(question);
    try {
      await open(vouched);
    } catch (error) {
      if (error.problem?.option !== "whole") throw error;
      ask();
    }
  }

  return { action, question };
}
