// Where an audit stands against its goal, and whether labelling can stop.

import { timeFor } from "../label/pace.js";
import { h } from "../ui/dom.js";
import { inPoints, plural } from "../ui/format.js";
import { isExact } from "../ui/interval.js";

/**
 * An audit or a recall audit.
 * @typedef {Pick<api.Audit, "goal" | "inheritedDraws"> & { result: Pick<api.AuditResult, "verdict" | "done"> }} Judged
 */

/** @typedef {(share: string, state: string) => string} Sentence */

/** @type {ByEnum<api.Verdict, { text: string, tone: string, sentence: Sentence }>} */
const VERDICTS = {
  VERDICT_UNDECIDED: {
    text: "Undecided",
    tone: ".busy",
    sentence: (share, state) => `Are at least ${share} ${state}?`,
  },
  VERDICT_PASS: {
    text: "✓ Pass",
    tone: ".ok",
    sentence: (share, state) => `At least ${share} are ${state}.`,
  },
  VERDICT_FAIL: {
    text: "✕ Fail",
    tone: ".nok",
    sentence: (share, state) => `Fewer than ${share} are ${state}.`,
  },
};

/**
 * Such as "✓ Pass at 90%". Nothing for an audit without a bar.
 * @param {Judged} audit
 */
export function verdictBadge({ goal, result }) {
  const verdict = VERDICTS[result?.verdict];
  return verdict && h(`span.badge${verdict.tone}`, `${verdict.text} at ${inPoints(goal.bar)}%`);
}

/** @param {Judged} audit */
export const verdictCell = (audit) => verdictBadge(audit) ?? h("span.muted", "No pass or fail was asked for");

/**
 * One line. Nothing while an audit without a goal has matches left.
 * @param {api.Audit} audit
 */
export const verdictLine = (audit) =>
  goalLine(audit, { units: "matches", state: "right", advice: advice(audit) });

/**
 * Unless `always` is set, there is no line while an audit without a goal goes on.
 * @param {Judged} audit
 * @param {{ units: string, state: string, advice: Child, always?: boolean }} words
 */
export function goalLine({ goal, result, inheritedDraws }, { units, state, advice, always }) {
  const verdict = VERDICTS[result.verdict];
  /** @param {string} tone @param {string} title @param {Child} [text] */
  const line = (tone, title, text) =>
    h(`p.verdict${tone}`, h("strong", title), " ", h("span.grows", text), " ", h("span", advice));
  if (verdict) {
    const sentence = verdict.sentence(`${inPoints(goal.bar)}% of the ${units}`, state);
    const later = inheritedDraws > 0 && " Only the answers since this goal was set decide.";
    return line(verdict.tone, verdict.text, [sentence, later]);
  }
  if (!goal.width) return result.done ? line(".busy", "Finished") : always && line(".busy", "Under way");
  const wanted = `at most ${inPoints(goal.width)} points wide`;
  return result.done
    ? line(".busy.reached", "Goal reached", `The interval is ${wanted}.`)
    : line(".busy", "Under way", `The goal is an interval ${wanted}.`);
}

/** @param {api.Audit} audit */
function advice({ closed, result: { done, labelsNeeded, estimate } }) {
  if (closed) return "This audit is closed.";
  if (done)
    return [
      h("strong", "You can stop."),
      isExact(estimate) ? " Every match has a label." : " More labels would sharpen the estimate.",
    ];
  if (!labelsNeeded) return "It is too early to say how many labels are needed.";
  // The forecast is rough, so it gets two significant digits.
  const rest = Number(labelsNeeded.toPrecision(2));
  return [
    "About ",
    h("strong", plural(rest, "more label")),
    ` needed. That takes ${timeFor(rest, "match")}.`,
  ];
}
