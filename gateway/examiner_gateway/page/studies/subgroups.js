// A study's figures by a field of the notes.

import { coalesce } from "../api/repeat.js";
import { listAll } from "../api/rpc.js";
import { CHANCE } from "../results/subgroups.js";
import { field, select, verbatim } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { panel, table } from "../ui/layout.js";
import { figureCell, figureTitle } from "./figures.js";

/**
 * `chosen` gives the field on the screen, as the report takes it.
 * @param {api.Study} study
 * @param {AbortSignal} signal
 */
export function subgroupsPanel({ name, noteFields }, signal) {
  const body = h("div.stack.tight.subgroups.forest");
  const update = coalesce(async () => {
    periodField.hidden = !by.value;
    const [wanted] = chosen();
    if (!wanted) return fill(body);
    try {
      const groups = await listAll(
        "StudyService/ListStudySubgroups",
        "subgroups",
        { parent: name, field: wanted },
        { signal },
      );
      fill(body, subgroupTable(by.value, groups));
    } catch (error) {
      fill(body, h("p.problem", { role: "alert" }, error.message));
    }
  });
  function onchange() {
    period.value = /date|time/i.test(by.value) ? ":year" : "";
    update();
  }
  const by = select([["", "Choose one…"], ...verbatim(noteFields)], "", { onchange });
  const period = select(
    [
      ["", "each value"],
      [":year", "year, for a date"],
      [":month", "month, for a date"],
    ],
    "",
    { onchange: update },
  );
  const periodField = field("Grouped by", period);
  const chosen = () => (by.value ? [by.value + period.value] : []);
  const node = panel("Subgroups", h("div.row", field("Field of the notes", by), periodField), body);
  node.hidden = noteFields.length === 0;
  return { node, update, chosen };
}

/** @param {string} title @param {api.StudySubgroup[]} groups */
function subgroupTable(title, groups) {
  const names = ["precision", "recall", "f1"].filter((name) => groups.some(({ figures }) => name in figures));
  const firsts = new Set(groups.filter(({ rule }, at) => rule !== groups[at - 1]?.rule));
  /** @type {Column<api.StudySubgroup>[]} */
  const columns = [
    { title: "Rule", cell: (group) => h(firsts.has(group) ? "strong" : "span.unseen", group.rule) },
    { title, cell: ({ value }) => value || h("span.muted", "no value") },
    ...names.map((name) => ({
      title: figureTitle(name),
      cell: (/** @type {api.StudySubgroup} */ { figures }) =>
        figureCell(figures[name], { none: "no estimate" }),
    })),
  ];
  return [table("Subgroups", columns, groups), h("small.hint", CHANCE)];
}
