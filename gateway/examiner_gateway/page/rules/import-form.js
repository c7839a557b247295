// Imports a rule's matches, starts clustering them, and opens an audit. A new batch can be checked instead.

import { call } from "../api/rpc.js";
import { goalFields, openAudit } from "../audit/goal.js";
import { startCheck } from "../checks/outcome.js";
import { findGroups } from "../explore/no-clusters.js";
import { hintFields } from "../results/hints.js";
import { go } from "../shell/router.js";
import { choice, field, form, textArea, textInput, tickBox } from "../ui/controls.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { elementId, fill, h } from "../ui/dom.js";
import { folded, forEngineers } from "../ui/layout.js";
import { fileChooser } from "../ui/upload-fields.js";
import { GUIDELINE_HINT } from "./guideline.js";
import { importPreview } from "./import-preview.js";
import { auditedDatasets } from "./rule-card.js";
import { isFiltered, versionChoice } from "./version-choice.js";

/** @param {api.Rule[]} rules @param {AbortSignal} signal */
export function importForm(rules, signal) {
  const files = fileChooser(
    "File",
    "Choose the notes, or the table of matches. If matches and notes are in two tables, choose both.",
  );
  const titles = h(
    "datalist",
    { id: elementId() },
    rules.map(({ title }) => h("option", { value: title })),
  );
  const rule = textInput({ required: true, list: titles.id });
  const pattern = textInput({ class: "code", required: true, "data-option": "pattern" });
  const [guideline, tag] = [textArea(""), textInput()];
  const onlyCheck = tickBox(
    "Only check this batch",
    {},
    "It is compared with the rule's audited matches, without labels.",
  );
  const auditedRule = () =>
    rules.find((one) => one.title === rule.value.trim() && auditedDatasets(one).length > 0);
  const checking = () => onlyCheck.control.checked && Boolean(auditedRule());
  const hints = hintFields();
  const hintsPart = h("div", hints.node);
  const preview = importPreview(
    files,
    {
      pattern,
      more: () => ({ forCheck: checking() }),
      onShow: (seen) => hints.offer(seen.metadataFields ?? []),
    },
    signal,
  );
  const patternField = field(
    "Regex",
    pattern,
    "A regex is a search pattern: fever finds that word, and fever|chills finds either. If you were given one, paste it as it is.",
  );

  /** @param {boolean} notes */
  function chooseKind(notes) {
    patternField.hidden = pattern.disabled = !notes;
    preview.restart();
  }
  /** @param {boolean} notes @param {string} title @param {string} hint */
  const kind = (notes, title, hint) =>
    choice({ type: "radio", name: "kind", checked: !notes, onchange: () => chooseKind(notes) }, title, hint);
  const kinds = [
    kind(
      false,
      "A table of matches",
      "What your rule has already found, as a spreadsheet or as the files that your program saved.",
    ),
    kind(
      true,
      "Notes and a regex",
      "A folder of text files, or a table with a note in each row. A regex is the pattern to search them for.",
    ),
  ];
  kinds[1].control.setAttribute("data-option", "pattern");
  chooseKind(false);

  const goal = goalFields();
  const guidelineField = field("Guideline (optional)", guideline, GUIDELINE_HINT);
  const version = versionChoice((chosen) => {
    tag.value = "";
    readAs(chosen);
  });
  const submit = h("span");
  function choosePurpose() {
    onlyCheck.hidden = !auditedRule();
    goal.node.hidden = goal.node.disabled = guidelineField.hidden = hintsPart.hidden = checking();
    version.node.hidden = !checking();
    if (checking())
      version.offer(auditedRule(), { pattern: pattern.disabled ? "" : pattern.value, tag: tag.value.trim() });
    fill(submit, checking() ? "Import and check" : "Import and start labelling");
  }
  for (const control of [rule, onlyCheck, pattern, tag]) control.addEventListener("input", choosePurpose);
  for (const control of kinds) control.addEventListener("change", choosePurpose);
  choosePurpose();

  /**
   * Only a version's own regex finds its matches in notes. A filtered version's come as a table.
   * @param {api.RuleVersion} chosen
   */
  function readAs(chosen) {
    const searchable = Boolean(chosen.pattern) && !isFiltered(chosen);
    pattern.value = searchable ? chosen.pattern : "";
    if (!searchable) kinds[0].control.click();
    preview.refresh();
    choosePurpose();
  }
  onlyCheck.addEventListener("change", () => {
    const chosen = checking() && version.chosen();
    if (chosen?.pattern && !isFiltered(chosen) && !pattern.value) {
      pattern.value = chosen.pattern;
      kinds[1].control.click();
    }
    preview.refresh();
  });

  async function action() {
    /** @type {NewUpload} */
    const named = { rule: rule.value.trim(), tag: tag.value.trim() };
    if (checking())
      return startCheck(
        (await preview.commit(() => ({ ...named, version: version.chosen()?.number }))).result,
      );
    const { result: name } = await preview.commit(() => ({ ...named, guideline: guideline.value }));
    await hints.store([name], signal);
    // The same data may have been imported before.
    const dataset = await call("RuleService/GetDataset", { name }, { signal });
    if (!dataset.clustering && !dataset.operation) {
      await findGroups(dataset, signal);
    }
    const audit = dataset.audit && (await call("AuditService/GetAudit", { name: dataset.audit }, { signal }));
    if (audit && hasSettings(audit, goal.read())) go(datasetLink(name, "label"));
    else await openAudit(dataset, goal.read());
  }

  return form(
    { submit, action },
    h("fieldset.columns", h("legend", "What do you have?"), kinds),
    files.node,
    patternField,
    preview.node,
    field("Rule's name", rule, "A name that is already in use adds these matches to that rule."),
    titles,
    guidelineField,
    hintsPart,
    onlyCheck,
    version.node,
    goal.node,
    folded("More settings", () => [
      field("Version tag", tag, "Your own name for this version of the rule, such as “March draft”."),
      forEngineers(
        "For engineers: values that the regex extracts",
        h("small.hint", "Reviewers also see its named groups, such as (?P<dose>\\d+)."),
      ),
    ]),
    preview.committing,
  );
}

/**
 * Whether an audit that is open already does what was asked for.
 * @param {api.Audit} audit
 * @param {AuditSettings} wanted
 */
function hasSettings({ goal, secondLookShare }, wanted) {
  const sameGoal = Object.entries(wanted.goal).every(([kind, value]) => goal[kind] === value);
  return sameGoal && secondLookShare === wanted.secondLookShare;
}
