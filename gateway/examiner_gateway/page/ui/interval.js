// An estimate is never shown without its interval.

import { h } from "./dom.js";
import { count, ends, percent } from "./format.js";

// Rounding errors can keep weights from cancelling to exactly 0.
/** @param {number} number */
export const denoised = (number) => Number(number.toFixed(9));

/**
 * An `Interval` in the shape that the page shows. Nothing while it has no value.
 * @param {api.Interval} [interval]
 * @returns {api.Estimate}
 */
export function asEstimate({ value, low, high = Infinity } = { low: 0 }) {
  if (value === undefined) return undefined;
  const exact = denoised(high - low) === 0;
  return { precision: value, low, high: exact ? low : high, draws: 1, answers: 1, unanswered: 0, exact };
}

/** @param {api.Estimate} estimate */
export const isExact = (estimate) => estimate.low === estimate.high;

/**
 * Whether there is a figure to show: a draw was answered, or every match has a label.
 * @param {api.Estimate} estimate
 */
export const isKnown = (estimate) => Boolean(estimate) && (estimate.draws > 0 || isExact(estimate));

/**
 * Whether the interval is so wide that nobody should quote its figure.
 * @param {api.Estimate} estimate
 */
export const isTooWide = (estimate) => estimate.high - estimate.low > 0.5;

/**
 * "92% right (85% to 96%)", "between 3% and 100% right", or "no estimate yet".
 * @param {api.Estimate} estimate
 */
export function estimateText(estimate, digits = 0, what = "right", exact = "all labelled") {
  return isKnown(estimate) && isTooWide(estimate)
    ? rangeText(estimate, digits, what)
    : figureText(estimate, digits, what, exact);
}

/**
 * The interval alone, where the figure would mislead.
 * @param {api.Estimate} estimate
 */
export const rangeText = (estimate, digits = 0, what = "right") =>
  h("span.estimate", `between ${ends(estimate, digits).join(" and ")} ${what}`.trim());

/**
 * The figure however wide its interval, for one that is also a plain count of some notes.
 * @param {api.Estimate} estimate
 */
export function figureText(estimate, digits = 0, what = "", exact = "exact") {
  if (!isKnown(estimate)) return h("span.muted", "no estimate yet");
  const range = isExact(estimate) ? exact : ends(estimate, digits).join(" to ");
  return h(
    "span.estimate",
    h("strong", percent(estimate.precision, digits)),
    what ? ` ${what} ` : " ",
    h("span.muted", `(${range})`),
  );
}

/**
 * "92% (85% to 96%)", or "no estimate yet".
 * @param {api.Interval} interval
 */
export const shareText = (interval, digits = 0, what = "") =>
  estimateText(asEstimate(interval), digits, what, "exact");

/**
 * "about 40 (31 to 52)", or "no estimate yet".
 * @param {api.Estimate} estimate
 */
export function countText(estimate) {
  if (!isKnown(estimate)) return h("span.muted", "no estimate yet");
  const [low, high] = [Math.floor(denoised(estimate.low)), Math.ceil(denoised(estimate.high))];
  const range = high === Infinity ? `at least ${count(low)}` : `${count(low)} to ${count(high)}`;
  return [
    !isExact(estimate) && "about ",
    h("strong", count(Math.round(Math.max(0, estimate.precision)))),
    h("span.muted", ` (${isExact(estimate) ? "exact" : range})`),
  ];
}

/**
 * The interval, and any `bar`, from 0 to 100%. It repeats the text beside it, so screen readers skip it.
 * @param {api.Estimate} estimate
 * @param {number} [bar]
 */
export function intervalBar(estimate, bar) {
  /** @param {number} share */
  const at = (share) => `${share * 100}%`;
  return h(
    "span.interval",
    { "aria-hidden": true },
    isKnown(estimate) && [
      h("span.range", { style: { left: at(estimate.low), right: at(1 - estimate.high) } }),
      h("span.point", { style: { left: at(estimate.precision) } }),
    ],
    bar && h("span.bar", { style: { left: at(bar) } }),
  );
}
