// What an audit has found so far, in plain words.

import { may } from "../api/session.js";
import { lineChart } from "../ui/chart.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { h } from "../ui/dom.js";
import { count, ends, inPoints, matches, percent, plural } from "../ui/format.js";
import { estimateText, intervalBar, isExact, isKnown, isTooWide } from "../ui/interval.js";

/**
 * `labelling` is true where the reader is answering draws.
 * @param {api.Audit} audit
 */
export function findings(audit, labelling = false) {
  const { goal, result, labelCount, okCount, unsureCount } = audit;
  const known = isKnown(result.estimate);
  const tally = `${count(okCount)} OK, ${count(labelCount - okCount - unsureCount)} not OK, ${count(unsureCount)} unsure`;
  return [
    h(
      "div.stack.tight",
      known
        ? precision(audit)
        : h("p", "No estimate yet. It appears with the first answer, and narrows as you go on."),
      known &&
        labelling &&
        !(goal.bar || goal.width || result.done || isTooWide(result.estimate)) &&
        h(
          "p.muted",
          "More answers narrow the range. Give as many as you have time for, and then sign on Results.",
        ),
      waiting(audit),
      imports(audit),
      deletions(audit),
      // While labelling, a rise in this count would reveal that a match was a second look.
      (!labelling || result.done) && disagreements(audit),
    ),
    h(
      "div.stack.tight",
      known && result.history[0]?.answers < result.estimate.answers && historyChart(result.history, goal.bar),
      labelCount > 0 && h("p.muted", h("strong", plural(labelCount, "label")), `: ${tally}`),
      known &&
        !isExact(result.estimate) &&
        h(
          "small.hint",
          "You are asked more often about matches that are likely to be wrong. The estimate corrects for that, so it can differ from your share of OKs.",
        ),
    ),
  ];
}

/** @param {api.Audit} audit */
function precision({ goal: { bar }, result: { estimate, estimateIfUnsureOk, verdict, done } }) {
  const looksDecided = verdict === "VERDICT_UNDECIDED" && (estimate.low > bar || estimate.high < bar);
  return [
    headline(estimate, done),
    intervalBar(estimate, bar),
    isExact(estimate)
      ? h("p", "Every match has a label, so this is exact.")
      : rangeSentence("share", estimate),
    looksDecided &&
      h(
        "p.muted",
        "The required precision is outside this range, but that could still be luck. A pass or a fail needs more labels.",
      ),
    isKnown(estimateIfUnsureOk) &&
      h("p.muted", "Unsure counts as wrong. If it counted as OK: ", estimateText(estimateIfUnsureOk, 1)),
  ];
}

/** @param {string} figure @param {api.Estimate} estimate */
export function rangeSentence(figure, estimate) {
  const [low, high] = ends(estimate, 1).map((end) => h("strong", end));
  return h("p", `The true ${figure} is very likely between `, low, " and ", high, " (95% interval).");
}

/** @param {api.Estimate} estimate @param {boolean} done */
export function headline(
  estimate,
  done,
  { of, work } = { of: " of its matches are right", work: "labelling" },
) {
  // After one OK the estimate is 100%, and nobody should quote that figure.
  if (isTooWide(estimate)) {
    const next = done ? "That is enough for the result above." : `Keep ${work} to narrow that down.`;
    return h("p.headline", h("strong.early", ends(estimate, 1).join(" to ")), `${of}. ${next}`);
  }
  const about = !isExact(estimate) && h("small", "about ");
  return h("p.headline", h("strong", about, percent(estimate.precision, 1)), of);
}

/** @param {api.Audit} audit */
function waiting({ result: { estimate }, sheets }) {
  const out = Object.entries(sheets)
    .sort()
    .map(([reviewer, size]) => ` ${reviewer} has ${matches(size)} in a spreadsheet.`);
  const left =
    estimate.unanswered > 0 &&
    `${plural(estimate.unanswered, "earlier match still needs", "earlier matches still need")} an answer from a reviewer. Until then the interval is wider.`;
  return [left && h("p.muted", left), out.length > 0 && h("p.notice", out)];
}

/** @param {api.Audit} audit */
function imports({ importedCount, unvouchedCount, matchCount }) {
  const unvouched = ` Nobody has put their name to ${count(unvouchedCount)} of them. If a program gave those, use a newer audit.`;
  return (
    importedCount > 0 &&
    h(
      unvouchedCount ? "p.notice" : "p.muted",
      `Answers from files count as true for ${count(importedCount)} of the ${matches(matchCount)}.`,
      unvouchedCount > 0 && unvouched,
    )
  );
}

/** @param {api.Audit} audit */
function deletions({ deletedCount, matchCount }) {
  const which = deletedCount === matchCount ? "All its notes" : `The notes of ${matches(deletedCount)}`;
  return (
    deletedCount > 0 &&
    h(
      "p.muted",
      `${which} have since been deleted. The figures describe the matches as they were before that.`,
    )
  );
}

/** @param {api.Audit | api.Recall | api.StudyRule} audit @param {...string} tab */
export function disagreements({ dataset, disagreementCount }, ...tab) {
  if (!disagreementCount) return null;
  const text = `${plural(disagreementCount, "disagreement")} to settle`;
  return h(
    "p.notice",
    may("label") ? h("a", { href: datasetLink(dataset, "review", ...tab) }, text) : text,
    ". Settling can change the result.",
  );
}

/** @param {api.Estimate[]} steps @param {number} [bar] */
function historyChart(steps, bar) {
  // A match that is drawn again adds a step, but no answer.
  const history = steps.filter(({ answers }, at) => answers !== steps[at + 1]?.answers);
  return lineChart({
    label: "How the interval has narrowed",
    x: { from: history[0].answers, to: history.at(-1).answers, title: "matches answered" },
    y: { from: 0, to: 1, format: percent },
    lines: [history.map(({ answers, precision }) => [answers, precision])],
    band: history.map(({ answers, low, high }) => [answers, low, high]),
    level: bar && { at: bar, title: `required: ${inPoints(bar)}%` },
  });
}
