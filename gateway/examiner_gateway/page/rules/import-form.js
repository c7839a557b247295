// Imports a rule's matches, starts clustering them, and goes on to labelling.

import { call, newId } from "../api/rpc.js";
import { go } from "../shell/router.js";
import { field, form, textArea, textInput } from "../ui/controls.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { elementId, h } from "../ui/dom.js";
import { folded } from "../ui/layout.js";
import { uploadFields } from "../ui/upload-fields.js";
import { GUIDELINE_HINT } from "./guideline.js";

export function importForm(rules, signal) {
  const upload = uploadFields(signal);
  const titles = h(
    "datalist",
    { id: elementId() },
    rules.map(({ title }) => h("option", { value: title })),
  );
  const rule = textInput({ required: true, list: titles.id });
  const pattern = textInput({ class: "code", required: true });
  const [guideline, tag, encoding] = [textArea(""), textInput(), textInput({ placeholder: "utf-8" })];
  const patternField = field(
    "Regex",
    pattern,
    "Named groups, such as (?P<dose>\\d+), are shown to the reviewer.",
  );

  function chooseKind(notes) {
    upload.input.multiple = notes;
    patternField.hidden = pattern.disabled = !notes;
  }
  const choice = (notes, title, hint) =>
    h(
      "label.choice",
      h("input", { type: "radio", name: "kind", checked: !notes, onchange: () => chooseKind(notes) }),
      h("span", h("strong", title), h("small.hint", hint)),
    );
  chooseKind(false);

  async function action() {
    const name = await upload.send({
      kind: "UPLOAD_KIND_DATASET",
      rule: rule.value.trim(),
      pattern: pattern.disabled ? "" : pattern.value,
      guideline: guideline.value,
      tag: tag.value.trim(),
      encoding: encoding.value.trim(),
    });
    // The same data may have been imported before. The Label screen opens an audit if there is none.
    const dataset = await call("RuleService/GetDataset", { name }, { signal });
    if (!dataset.clustering && !dataset.operation) {
      await call("ClusteringService/CreateClustering", { parent: name, requestId: newId() }, { signal });
    }
    go(datasetLink(name, "label"));
  }

  return form(
    { submit: "Import and start labelling", action },
    h(
      "fieldset.columns",
      h("legend", "What do you have?"),
      choice(false, "A table of matches", "CSV, TSV or JSON Lines, with the columns text, start and end."),
      choice(true, "Notes and a regex", "Text files, or a table with the column text."),
    ),
    field("File", upload.input),
    patternField,
    field("Rule's name", rule, "A name that is already in use adds these matches to that rule."),
    titles,
    field("Guideline (optional)", guideline, GUIDELINE_HINT),
    folded("More settings", () =>
      h(
        "div.columns",
        field("Version tag", tag, "The rule's version where it is kept, such as a commit."),
        field("Encoding", encoding, "Such as cp1252 or utf-16, if the file is not UTF-8."),
      ),
    ),
    upload.progress,
  );
}
