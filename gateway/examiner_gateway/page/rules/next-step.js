// What a rule's owner should do now: label, fix, compare or sign.

import { coalesce } from "../api/repeat.js";
import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { fill, h } from "../ui/dom.js";
import { day } from "../ui/format.js";
import { isKnown } from "../ui/interval.js";
import { isJudged, likelyPair } from "./datasets.js";
import { loadAuditStatus } from "./status.js";

const STAGES = {
  Label: "Label the matches",
  Fix: "Fix the rule, if needed",
  Compare: "See whether the fix helped",
  Sign: "Sign the report",
};
const OR_SIGN = "or sign the report as it stands";
/** Without a goal: the interval's width at which to move on, and the precision below which to try a fix. */
const [NARROW_ENOUGH, GOOD_ENOUGH] = [0.2, 0.9];

/**
 * `signHref` is for a step that the owner may skip, to sign the report as it stands.
 * @typedef {{ stage: string, action: string, why: string, href: string, signHref?: string }} Step
 */

/**
 * Nothing if none of the rule's matches can be labelled.
 * @param {api.Rule} rule
 * @param {() => api.Study[] | Promise<api.Study[]>} studies
 * @param {(dataset: api.Dataset) => Promise<import("./timeline.js").DatasetStatus>} status
 * @returns {Promise<Step | undefined>}
 */
async function nextStep({ versions }, studies, status) {
  const all = versions.flatMap(({ datasets }) => datasets).filter(({ expired }) => !expired);
  const [latest] = all.toSorted((a, b) => Date.parse(b.createTime) - Date.parse(a.createTime));
  if (latest?.check && !latest.audit && (await status(latest)).check.auditAgain)
    return step(
      "Label",
      "see what has changed",
      "The last check says that the earlier result may no longer hold.",
      latest,
      "check",
    );

  const dataset = all.find(isJudged);
  if (!dataset) return undefined;
  const study =
    !dataset.audit &&
    (await studies()).find(({ rules }) => rules.some((one) => one.dataset === dataset.name));
  if (study)
    return {
      stage: "Label",
      action: "go on in its study",
      why: "It is labelled and signed there.",
      href: `#/${study.name}`,
    };
  const pair = likelyPair(versions);
  const isNew = pair?.newer === dataset && dataset.drawCount <= 1 && pair.older.labelCount > 0;
  return (
    (isNew && (await comparingStep(pair.older, dataset))) || auditStep(dataset, (await status(dataset)).audit)
  );
}

/** @param {string} stage @param {string} action @param {string} why @param {api.Dataset} dataset @param {string} path */
const step = (stage, action, why, { name }, path) => ({ stage, action, why, href: `#/${name}/${path}` });

/**
 * Nothing once the new version has proved no less precise.
 * @param {api.Dataset} older
 * @param {api.Dataset} newer
 */
async function comparingStep(older, newer) {
  const { comparisons } = await call("ComparisonService/ListComparisons", {
    parent: newer.name,
    pageSize: 3,
  });
  const found = comparisons.find(({ newDataset, closed }) => newDataset === newer.name && !closed);
  const version = `version ${newer.version.number}`;
  if (!found)
    return step(
      "Compare",
      "compare old and new",
      `Nobody knows yet whether ${version} is better.`,
      newer,
      "compare",
    );
  const { verdict, precision } = found.change;
  if (verdict === "CHANGE_VERDICT_LESS_PRECISE")
    return step("Fix", "try another fix", `The comparison found ${version} less precise.`, older, "improve");
  const settled = precision.exact || verdict === "CHANGE_VERDICT_MORE_PRECISE";
  const why = `It is not clear yet whether ${version} is better.`;
  return settled ? undefined : { stage: "Compare", action: "finish comparing", why, href: `#/${found.name}` };
}

/** @param {api.Dataset} dataset @param {api.Audit} [audit] */
function auditStep(dataset, audit) {
  if (!audit && dataset.labelCount > 0)
    return step(
      "Label",
      `audit version ${dataset.version.number}`,
      `Version ${dataset.version.number} needs an audit of its own to be signed.`,
      dataset,
      "label",
    );
  const { estimate, verdict, done } = audit?.result ?? {};
  const [signed] = audit?.signatures ?? [];
  if (signed && verdict !== "VERDICT_FAIL")
    return step(
      "Sign",
      "pass the report on",
      `${signed.signer} signed it on ${day(signed.createTime)}.`,
      dataset,
      "results",
    );
  const hasGoal = Boolean(audit?.goal.bar || audit?.goal.width);
  if (!done && (hasGoal || !isKnown(estimate) || estimate.high - estimate.low > NARROW_ENOUGH)) {
    const why = `More answers are needed to tell how precise version ${dataset.version.number} is.`;
    return step("Label", "label matches", why, dataset, "label");
  }
  const signing = step("Sign", "sign the report", "There are enough labels.", dataset, "results");
  /** @param {string} why */
  const fixing = (why) => ({
    ...step("Fix", "fix the rule", why, dataset, "improve"),
    signHref: signed ? undefined : signing.href,
  });
  if (verdict === "VERDICT_FAIL") return fixing("It falls short of the required precision.");
  if (!audit.goal.bar && estimate.precision < GOOD_ENOUGH)
    return fixing("More than one match in ten seems wrong.");
  return signing;
}

/** @param {Step} next */
const orSign = ({ signHref }) =>
  signHref &&
  (location.hash.startsWith(signHref) ? h("strong", OR_SIGN) : h("a", { href: signHref }, OR_SIGN));

/**
 * The four stages, with the present one marked, and the way to it.
 * @param {Parameters<typeof nextStep>} known
 */
export function nextStepBar(...known) {
  const node = h("div.next-step");
  if (may("manage"))
    nextStep(...known).then((next) => {
      if (!next) return;
      const stages = Object.entries(STAGES).map(([stage, title]) =>
        h("li", { "aria-current": stage === next.stage && "step" }, title),
      );
      fill(
        node,
        h("ol.plain", { "aria-label": "Steps" }, stages),
        h("span.grows", next.why),
        h("a.button.primary", { href: next.href }, `Next: ${next.action}`),
        orSign(next),
      );
    });
  return node;
}

/**
 * The same as a link for a heading.
 * @param {api.Dataset} dataset
 */
export function nextStepLink(dataset) {
  const node = h("span.next-link");
  const studies = async () => (await call("StudyService/ListStudies", {})).studies;
  let shown = "";
  async function show() {
    const [rule] = (await call("RuleService/ListRules", { title: dataset.rule })).rules;
    const next = rule && (await nextStep(rule, studies, loadAuditStatus));
    if (shown === JSON.stringify(next)) return;
    shown = JSON.stringify(next);
    const isHere = next && location.hash.startsWith(next.href);
    fill(
      node,
      next && [
        " · ",
        h(isHere ? "strong" : "a", { href: !isHere && next.href, title: next.why }, `Next: ${next.action}`),
        next.signHref && [", ", orSign(next)],
      ],
    );
  }
  // The screen itself says so if the gateway is away.
  const refresh = coalesce(() => show().catch(() => {}));
  if (!may("manage")) return node;
  refresh();
  let known = "";
  onAudit = (audit) => {
    if (audit.dataset !== dataset.name) return;
    // A new version's second answer turns its step from comparing to auditing.
    const state = JSON.stringify([auditStep(dataset, audit), Math.min(audit.labelCount, 2)]);
    if (known && known !== state) refresh();
    known = state;
  };
  return node;
}

/** @type {(audit: api.Audit) => void} */
let onAudit = () => {};

/**
 * A screen that watches an audit passes it on, and the heading's link is loaded again if the step may have changed.
 * @param {api.Audit} audit
 */
export const followAudit = (audit) => onAudit(audit);
