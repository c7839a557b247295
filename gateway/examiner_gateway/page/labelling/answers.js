// The answers that a reviewer can give, and their keys.

import { h } from "../ui/dom.js";

/**
 * @type {{ answer: api.Answer, key: string, text: string, sign: string, tone: string, meaning: string }[]}
 */
export const ANSWERS = [
  { answer: "ANSWER_OK", key: "o", text: "OK", sign: "✓", tone: ".ok", meaning: "The match is right" },
  { answer: "ANSWER_NOK", key: "n", text: "Not OK", sign: "✕", tone: ".nok", meaning: "The match is wrong" },
  { answer: "ANSWER_UNSURE", key: "u", text: "Unsure", sign: "?", tone: ".unsure", meaning: "I cannot tell" },
];

/** Why a match can be wrong, as stored. Their keys are 1, 2, 3 and so on. */
export const REASONS = [
  "wrong span",
  "wrong value",
  "negated",
  "someone else",
  "hypothetical",
  "other meaning",
];

/** As `SHOWN_REASONS` in the library's reviews.py. */
const SHOWN_REASONS = new Map([
  ["wrong span", "wrong words highlighted"],
  ["wrong value", "wrong value (such as 5 for 0.5)"],
  ["negated", "note says it is absent"],
  ["someone else", "not about the patient"],
  ["hypothetical", "only possible or planned"],
  ["other meaning", "means something else"],
]);

/**
 * A stored reason as people read it. Imported labels may bring reasons of their own.
 * @param {string} reason
 */
export const reasonText = (reason) => SHOWN_REASONS.get(reason) ?? reason;

/**
 * The kind of a label that overrides its match's other answers.
 * @satisfies {api.LabelKind}
 */
export const SETTLEMENT = "LABEL_KIND_SETTLEMENT";

/** @param {Answered} item */
const entryOf = ({ answer }) => ANSWERS.find((entry) => entry.answer === answer);

/**
 * Whether a match or a label has an answer.
 * @param {Answered} item
 */
export const isAnswered = (item) => Boolean(entryOf(item));

/** @param {Answered} item */
export const answerText = (item) => [entryOf(item).text, reasonText(item.reason)].filter(Boolean).join(": ");

/** @param {Answered} item */
export const answerBadge = (item) =>
  h(`span.badge${entryOf(item).tone}`, `${entryOf(item).sign} ${answerText(item)}`);
