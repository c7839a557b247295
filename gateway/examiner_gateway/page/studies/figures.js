// The figures that a study can give, by name.

import { h } from "../ui/dom.js";
import { inPoints } from "../ui/format.js";
import { asEstimate, intervalBar, shareText } from "../ui/interval.js";

/** @param {string} level @returns {[string, { title: string, meaning: string }][]} */
const byRecord = (level) =>
  [
    ["PPV", `Of the ${level}s flagged, the share that truly have it`],
    ["Sensitivity", `Of the ${level}s that truly have it, the share flagged`],
    ["Specificity", `Of the ${level}s without it, the share not flagged`],
    ["NPV", `Of the ${level}s not flagged, the share without it`],
  ].map(([name, meaning]) => [`${level}_${name.toLowerCase()}`, { title: `${name} by ${level}`, meaning }]);

export const FIGURES = new Map([
  ["precision", { title: "Precision", meaning: "Of the matches, the share that are right" }],
  ["recall", { title: "Recall", meaning: "Of the true mentions, the share found" }],
  ["f1", { title: "F1", meaning: "Precision and recall in one number" }],
  ...byRecord("note"),
  ...byRecord("patient"),
]);

/** @param {string} figure */
export const figureTitle = (figure) => FIGURES.get(figure).title;

/**
 * Those that were asked for, and those of its goals.
 * @param {api.Study} study
 */
export const figuresOf = ({ figures, rules }) =>
  [...FIGURES.keys()].filter(
    (name) => figures.includes(name) || rules.some(({ goalFigure }) => goalFigure === name),
  );

/** @param {api.StudyRule} rule */
export function ruleGoalText({ goal, goalFigure }) {
  if (goal?.bar) return `${figureTitle(goalFigure)} at least ${inPoints(goal.bar)}%`;
  return goal?.width
    ? `${figureTitle(goalFigure)} known to within about ±${inPoints(goal.width / 2)} points`
    : "";
}

/**
 * A figure over its line of the forest plot.
 * @param {api.Interval} interval
 * @param {{ bar?: number, none?: string, label?: string }} options
 */
export function figureCell(interval, { bar, none = "no estimate yet", label } = {}) {
  const estimate = asEstimate(interval);
  const text = estimate ? shareText(interval) : h("span.muted", none);
  return h(
    label ? "div.figure.earlier" : "div.figure",
    label && h("span.muted", `${label} `),
    text,
    intervalBar(estimate, bar),
  );
}
