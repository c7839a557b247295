// How a cluster is shown wherever it appears: its colour, its name, its errors and its decision. The page calls it a group.

import { h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { denoised, isKnown, isTooWide } from "../ui/interval.js";

// Steps of the golden angle keep the hues of near numbers apart.
/** @param {number} number */
export const colourOf = (number) =>
  `oklch(${[62, 52, 72][number % 3]}% 0.14 ${(250 + number * 137.5) % 360})`;

/** @param {{ number: number }} cluster */
export const clusterNumber = ({ number }) =>
  h("span.cluster-number", h("span.swatch", { style: { background: colourOf(number) } }), `Group ${number}`);

/** With fewer, a figure is mostly the model's guess. The report has the same rule. */
export const FEWEST_LABELS = 5;

/** @param {api.Match} match */
export const typicalLine = ({ context: { left, match, right } }) =>
  h("span.cluster-name", { dir: "auto" }, left, h("mark", match), right);

/**
 * The name that someone gave it, or else its typical line.
 * @param {Pick<api.Cluster, "title" | "renamed" | "typical">} cluster
 */
export const clusterName = ({ title, renamed, typical }) =>
  renamed || !typical
    ? h(renamed ? "strong.cluster-name" : "span.cluster-name", { dir: "auto" }, title)
    : typicalLine(typical);

/** Whether only the model can say how many are wrong. @param {api.GroupEstimate} group */
export const isGuessed = ({ size, labelled, estimate }) =>
  labelled < size && !(isKnown(estimate) && labelled >= FEWEST_LABELS && !isTooWide(estimate));

/**
 * How many of a group's matches are wrong, by the best that is known. Nothing before any label.
 * @param {api.GroupEstimate} group
 */
export function wrongCount(group) {
  if (group.labelled === group.size) return group.size - group.ok;
  return isGuessed(group) ? group.expectedErrors : group.size * (1 - group.estimate.precision);
}

/**
 * The same, with what it rests on.
 * @param {api.GroupEstimate} group
 */
export function wrongText(group) {
  const [{ size, labelled, estimate }, number] = [group, wrongCount(group)];
  /** @param {string} lead @param {string} basis */
  const text = (lead, basis) =>
    h("span.wrong", lead, h("strong", count(Math.round(number))), " wrong ", h("span.muted", `(${basis})`));
  if (labelled === size) return text("", "all labelled");
  if (!isGuessed(group)) {
    const [low, high] = [estimate.high, estimate.low].map((end) => denoised(size * (1 - end)));
    const range = `${count(Math.floor(low))} to ${count(Math.ceil(high))}`;
    return text("about ", `estimated: ${range}`);
  }
  return number === undefined ? null : text("perhaps ", "a rough guess");
}

/**
 * @type {ByEnum<api.Decision, { text: string, tone: string, matches: FieldOf<api.SampleSummary, number> }>}
 */
export const DECISIONS = {
  DECISION_OK: { text: "✓ Sample mostly right", tone: ".ok", matches: "okMatches" },
  DECISION_MIXED: { text: "± Sample partly wrong", tone: ".unsure", matches: "mixedMatches" },
  DECISION_NOK: { text: "✕ Sample mostly wrong", tone: ".nok", matches: "nokMatches" },
};

/** @param {api.SampleResult} sample */
export function decisionBadge(sample) {
  const decision = DECISIONS[sample?.decision];
  return decision && h(`span.badge${decision.tone}`, decision.text);
}
