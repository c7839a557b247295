// The parts of Results that a recall audit fills.

import { coalesce } from "../api/repeat.js";
import { listAll } from "../api/rpc.js";
import { may } from "../api/session.js";
import { goalText } from "../audit/goal.js";
import { verdictCell } from "../audit/verdict.js";
import { oversightsView, recallFindings, recallLine } from "../recall/findings.js";
import { recallForm, WHAT_IT_IS } from "../recall/open.js";
import { FIGURES, figureTitle } from "../studies/figures.js";
import { field, select, verbatim } from "../ui/controls.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { fill, h } from "../ui/dom.js";
import { count, dateTime, ends, percent } from "../ui/format.js";
import {
  asEstimate,
  countText,
  intervalBar,
  isExact,
  isKnown,
  isTooWide,
  shareText,
} from "../ui/interval.js";
import { folded, panel, table } from "../ui/layout.js";
import { NEW_AUDIT } from "./audits.js";
import { CHANCE } from "./subgroups.js";

const TITLE = "How much does the rule find?";

/** @param {api.Dataset} dataset */
export const noRecallPanel = ({ name, expired }) =>
  panel(
    TITLE,
    h("p.muted", "The recall has not been measured. ", WHAT_IT_IS),
    may("label") &&
      !expired &&
      h("div", h("a.button", { href: datasetLink(name, "read") }, "Measure the recall")),
  );

/**
 * Precision, recall and F1 side by side.
 * @param {api.Audit} audit
 * @param {api.Recall} recall
 */
export function figureTiles(audit, { result, audit: source }) {
  /** @param {api.Estimate} estimate */
  function figure(estimate) {
    const range = ends(estimate, 1).join(" to ");
    const [value, hint] = isTooWide(estimate)
      ? [range, "95% interval"]
      : [percent(estimate.precision, 1), isExact(estimate) ? "exact" : `95% interval: ${range}`];
    return [h("strong", value), h("small.hint", hint)];
  }
  /** @param {string} name @param {api.Estimate} estimate */
  const tile = (name, estimate) =>
    h(
      "div",
      { role: "group", "aria-label": figureTitle(name) },
      figureTitle(name),
      isKnown(estimate) ? figure(estimate) : h("strong.muted", "No estimate yet"),
      h("small.hint", FIGURES.get(name).meaning),
    );
  return (
    source === audit.name &&
    h(
      "div.tiles.figures",
      tile("precision", audit.result.estimate),
      tile("recall", asEstimate(result?.recall)),
      tile("f1", asEstimate(result?.f1)),
    )
  );
}

/**
 * `update` takes the newest recall audit. `all` are newest first.
 * @param {api.Dataset} dataset
 * @param {api.Recall[]} all
 * @param {AbortSignal} signal
 */
export function recallPanels(dataset, all, signal) {
  const [verdict, estimate, oversights, list] = [h("div"), h("div.findings"), h("div.stack.tight"), h("div")];
  const subgroups = subgroupsPanel(all[0].name, signal);
  /** @param {string} text @param {...string} path */
  const link = (text, ...path) => h("a.button", { href: datasetLink(dataset.name, ...path) }, text);
  /** @type {Column<api.Recall>[]} */
  const columns = [
    { title: "Opened", cell: ({ createTime }) => dateTime(createTime) },
    { title: "Goal", cell: ({ goal }) => goalText(goal, "found") },
    { title: "Passages read", cell: ({ result }) => count(result?.readCount ?? 0), numeric: true },
    { title: "Recall", cell: ({ result }) => shareText(result?.recall, 1) },
    { title: "Verdict", cell: verdictCell },
  ];
  return {
    findings: panel(
      TITLE,
      verdict,
      estimate,
      !all[0].closed &&
        h(
          "div.row",
          may("label") && link("Continue reading", "read"),
          may("manage") && link("See what it misses", "improve", "misses"),
        ),
    ),
    subgroups: subgroups.node,
    audits: panel(
      "Every recall audit of these notes",
      list,
      may("manage") &&
        folded("New recall audit", () => [h("p.muted", NEW_AUDIT), recallForm(dataset, all[0])]),
    ),
    oversights: panel("Do readers overlook misses?", oversights),
    /** @param {api.Recall} recall */
    update(recall) {
      fill(verdict, recallLine(recall));
      fill(estimate, recallFindings(recall));
      fill(oversights, oversightsView(recall));
      fill(list, table("Recall audits", columns, [recall, ...all.slice(1)]));
      subgroups.update(recall);
    },
  };
}

/** @param {string} parent @param {AbortSignal} signal */
function subgroupsPanel(parent, signal) {
  const body = h("div.stack.tight.subgroups");
  const load = coalesce(async () => {
    const request = { parent, field: by.value };
    try {
      const groups = await listAll("RecallService/ListRecallSubgroups", "subgroups", request, { signal });
      fill(body, subgroupTable(request.field, groups));
    } catch (error) {
      fill(body, h("p.problem", { role: "alert" }, error.message));
    }
  });
  const by = select([], "", { onchange: load });
  const node = panel("Recall by subgroup", field("Field of the notes", by), body);
  return {
    node,
    /** @param {api.Recall} recall */
    update({ noteFields, result }) {
      node.hidden = noteFields.length === 0 || !result;
      if (by.length === 0) fill(by, [...select(verbatim(noteFields)).options]);
      if (!node.hidden) load();
    },
  };
}

/** @param {string} title @param {api.RecallSubgroup[]} groups */
function subgroupTable(title, groups) {
  /** A group without draws only has the others' figure. @param {api.RecallSubgroup} group @param {Child} content */
  const ifDrawn = ({ draws, readCount, passageCount }, content) =>
    draws > 0 || readCount === passageCount ? content : h("span.muted", "no estimate yet");
  /** @type {Column<api.RecallSubgroup>[]} */
  const columns = [
    { title, cell: ({ value }) => value || h("span.muted", "no value") },
    { title: "Passages", cell: ({ passageCount }) => count(passageCount), numeric: true },
    { title: "Read", cell: ({ readCount }) => count(readCount), numeric: true },
    { title: "Missed", cell: (group) => ifDrawn(group, countText(asEstimate(group.missed))) },
    { title: "F1", cell: (group) => ifDrawn(group, shareText(group.f1)) },
    {
      title: "Recall",
      cell: (group) => ifDrawn(group, [shareText(group.recall), intervalBar(asEstimate(group.recall))]),
    },
  ];
  return [
    table("Recall by subgroup", columns, groups),
    h(
      "small.hint",
      `A group has an estimate once one of its passages has been picked at random and read. ${CHANCE}`,
    ),
  ];
}
