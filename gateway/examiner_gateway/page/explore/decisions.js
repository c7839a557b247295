// What the clusters' random samples say together. It is kept apart from the audit's estimate.

import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { field, form, numberInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { ends, matches } from "../ui/format.js";
import { estimateText } from "../ui/interval.js";
import { panel } from "../ui/layout.js";
import { DECISIONS } from "./cluster-parts.js";

/** @type {(typeof DECISIONS)[api.Decision][]} */
const SHARES = [
  ...Object.values(DECISIONS),
  { text: "No sample yet", tone: "", matches: "undecidedMatches" },
];

/** @param {number} share */
const inPerCent = (share) => Number((share * 100).toPrecision(10));

/**
 * `onChange` is called when the threshold has changed.
 * @param {api.Clustering} clustering
 * @param {() => unknown} onChange
 * @param {AbortSignal} signal
 */
export function decisionsPanel(clustering, onChange, signal) {
  const [rule, shares, overall] = [h("p.muted.grows"), h("div.stack.tight"), h("p")];
  const threshold = numberInput(inPerCent(clustering.threshold), { min: 50, max: 99.9, step: "any" });

  /** @param {api.Clustering} clustering */
  function explain({ threshold }) {
    fill(
      rule,
      "This is optional, and adds nothing that the report needs. To judge one group by itself, open it and label its sample: a few of its matches, picked at random. " +
        `The sample is mostly right if more than ${inPerCent(threshold)}% of it is OK, ` +
        `mostly wrong if less than ${inPerCent(1 - threshold)}% is, and otherwise partly wrong. The group's other matches get no label.`,
    );
  }

  async function action() {
    explain(
      await call(
        "ClusteringService/SetThreshold",
        { name: clustering.name, threshold: threshold.valueAsNumber / 100 },
        { signal },
      ),
    );
    await onChange();
  }

  explain(clustering);
  const setter =
    may("manage") &&
    form({ submit: "Set", action, inline: true }, field("Mostly right above (%)", threshold));
  return {
    node: panel("What the groups' samples say", h("div.row.ends", rule, setter), shares, overall),
    /** @param {api.SampleSummary} summary */
    update(summary) {
      const bars = SHARES.map(({ tone, matches: key }) =>
        h(`span${tone}`, { style: { flexGrow: summary[key] } }),
      );
      const key = SHARES.map(({ text, tone, matches: key }) =>
        h("span", h(`span.badge${tone}`, text), ` ${matches(summary[key])}`),
      );
      fill(shares, h("div.shares", { "aria-hidden": true }, bars), h("div.facts", key));
      fill(
        overall,
        summary.estimate && [
          "By these samples, of all the matches: ",
          overallText(summary),
          h("small.hint", "This is a separate check. The figure to report is the one on Results."),
        ],
      );
    },
  };
}

// Until every cluster has its sample, a single figure would speak for only some of them.
/** @param {api.SampleSummary} summary */
function overallText({ estimate, undecidedMatches }) {
  if (!estimate || undecidedMatches === 0) return estimateText(estimate);
  return `between ${ends(estimate).join(" and ")} are right. It narrows as more groups get a sample.`;
}
