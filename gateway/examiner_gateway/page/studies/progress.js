// How far a study has got, and what is left of its budget.

import { h } from "../ui/dom.js";
import { count, plural } from "../ui/format.js";

/** @param {number} number */
export const minutes = (number) =>
  number > 0 && number < 1 ? "under a minute" : plural(Math.round(number), "minute");

/** @param {api.Budget} budget */
export const budgetText = (budget) =>
  budget?.answers ? plural(budget.answers, "answer") : budget?.minutes ? minutes(budget.minutes) : "No limit";

/** @param {api.Study} study */
const shareSpent = ({ budget, spent }) =>
  budget?.answers
    ? spent.answers / budget.answers
    : budget?.minutes
      ? spent.minutes / budget.minutes
      : undefined;

/** @param {api.Study} study */
export function whyDone(study) {
  if (study.closed) return "Notes were deleted or answers taken back, so it asks no more. Its figures stand.";
  return study.rules.every(({ result }) => result?.done)
    ? "Every rule has the answers that it needs."
    : "The budget is spent.";
}

/** @param {api.Study} study */
function left({ budget, spent, forecast, rules }) {
  if (budget?.minutes)
    return [
      h("strong", minutes(Math.max(0.5, budget.minutes - Math.round(spent.minutes)))),
      ` left of ${count(budget.minutes)}`,
    ];
  if (budget?.answers) {
    const rest = budget.answers - spent.answers;
    const each = spent.answers > 0 ? spent.minutes / spent.answers : spent.secondsPerMatch / 60;
    return [
      h("strong", plural(rest, "answer")),
      ` left of ${count(budget.answers)}: ${rest * each < 1 ? "" : "about "}${minutes(rest * each)}`,
    ];
  }
  const rest = rules.some(({ goalFigure }) => goalFigure) && forecast.spent - spent.minutes;
  return rest >= 1
    ? ["The goals may take about ", h("strong", minutes(rest)), " more"]
    : "There is no time limit";
}

/**
 * Nothing while the study is being prepared.
 * @param {api.Study} study
 */
export function progressLine(study) {
  const { spent, rules, done, closed } = study;
  if (!spent) return null;
  const finished = rules.filter(({ result }) => result.done).length;
  const share = shareSpent(study);
  const over = done || closed;
  return h(
    over ? "p.verdict.busy.reached" : "p.verdict.busy",
    h("strong", over ? "Finished" : spent.answers > 0 ? "Under way" : "Not begun"),
    h("span.grows", over ? whyDone(study) : left(study)),
    !over && share !== undefined && h("progress", { value: share, "aria-label": "Budget spent" }),
    h(
      "span",
      `${plural(spent.answers, "answer")} in ${minutes(spent.minutes)} · ${finished} of ${plural(rules.length, "rule")} done`,
    ),
  );
}
