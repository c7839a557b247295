// Imports a rule's matches, starts clustering them, and opens an audit. A new batch can be checked instead.

import { call, newId } from "../api/rpc.js";
import { goalFields, openAudit } from "../audit/goal.js";
import { startCheck } from "../checks/outcome.js";
import { go } from "../shell/router.js";
import { choice, field, form, textArea, textInput, tickBox } from "../ui/controls.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { elementId, fill, h } from "../ui/dom.js";
import { folded } from "../ui/layout.js";
import { GUIDELINE_HINT } from "./guideline.js";
import { importPreview } from "./import-preview.js";
import { auditedDatasets } from "./rule-card.js";

export function importForm(rules, signal) {
  const files = h("input", { type: "file", required: true, multiple: true });
  const titles = h(
    "datalist",
    { id: elementId() },
    rules.map(({ title }) => h("option", { value: title })),
  );
  const rule = textInput({ required: true, list: titles.id });
  const pattern = textInput({ class: "code", required: true });
  const [guideline, tag] = [textArea(""), textInput()];
  const preview = importPreview(files, pattern, signal);
  const patternField = field(
    "Regex",
    pattern,
    "Named groups, such as (?P<dose>\\d+), are shown to the reviewer.",
  );

  function chooseKind(notes) {
    patternField.hidden = pattern.disabled = !notes;
    preview.restart();
  }
  const kind = (notes, title, hint) =>
    choice({ type: "radio", name: "kind", checked: !notes, onchange: () => chooseKind(notes) }, title, hint);
  const kinds = [
    kind(
      false,
      "A table of matches",
      "CSV, Excel, JSON, Parquet or OMOP. Or the files of brat, Prodigy, spaCy, EstNLTK or Label Studio.",
    ),
    kind(true, "Notes and a regex", "Text files, or a table with the column text."),
  ];
  chooseKind(false);

  const goal = goalFields();
  const onlyCheck = tickBox(
    "Only check this batch",
    {},
    "It is compared with the rule's audited matches, without labels.",
  );
  const submit = h("span");
  const auditedRule = () =>
    rules.find((one) => one.title === rule.value.trim() && auditedDatasets(one).length > 0);
  const checking = () => !onlyCheck.hidden && onlyCheck.control.checked;
  function choosePurpose() {
    onlyCheck.hidden = !auditedRule();
    goal.node.hidden = goal.node.disabled = checking();
    fill(submit, checking() ? "Import and check" : "Import and start labelling");
  }
  for (const control of [rule, onlyCheck]) control.addEventListener("input", choosePurpose);
  choosePurpose();
  // Another regex or tag would make a new version, which always needs an audit.
  onlyCheck.addEventListener("change", () => {
    if (!checking()) return;
    const [latest] = auditedRule().versions;
    pattern.value ||= latest.pattern;
    tag.value ||= latest.tag;
    if (latest.pattern) kinds[1].control.click();
  });

  async function action() {
    const name = await preview.commit({
      rule: rule.value.trim(),
      guideline: guideline.value,
      tag: tag.value.trim(),
    });
    if (checking()) return startCheck(name);
    // The same data may have been imported before.
    const dataset = await call("RuleService/GetDataset", { name }, { signal });
    if (!dataset.clustering && !dataset.operation) {
      await call("ClusteringService/CreateClustering", { parent: name, requestId: newId() }, { signal });
    }
    const audit = dataset.audit && (await call("AuditService/GetAudit", { name: dataset.audit }, { signal }));
    if (audit && serves(audit, goal.read())) go(datasetLink(name, "label"));
    else await openAudit(dataset, goal.read());
  }

  return form(
    { submit, action },
    h("fieldset.columns", h("legend", "What do you have?"), kinds),
    field("File", files, "Choose several for notes, for brat's .txt and .ann, or for OMOP's two tables."),
    patternField,
    preview.node,
    field("Rule's name", rule, "A name that is already in use adds these matches to that rule."),
    titles,
    field("Guideline (optional)", guideline, GUIDELINE_HINT),
    onlyCheck,
    goal.node,
    folded("More settings", () =>
      field("Version tag", tag, "The rule's version where it is kept, such as a commit."),
    ),
    preview.committing,
  );
}

/** Whether an audit that is open already does what was asked for. */
function serves({ goal, secondLookShare }, wanted) {
  const sameGoal = Object.entries(wanted.goal).every(([kind, value]) => goal[kind] === value);
  return sameGoal && secondLookShare === wanted.secondLookShare;
}
