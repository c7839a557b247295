// Has the installation's language model judge matches or passages.

import { call } from "../api/rpc.js";
import { field, form, numberInput, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @param {api.Dataset[]} datasets @param {() => void} onStarted @param {AbortSignal} signal */
export async function judgeForm(datasets, onStarted, signal) {
  const { model } = await call("HintService/GetJudge", {}, { signal });
  if (!model) return h("p.muted", "No language model is set up as a judge. An operator can set one.");
  const unit = select(
    [
      ["matches", "Matches: is each one OK?"],
      ["passages", "Passages: does each hold a miss?"],
    ],
    "matches",
  );
  const limit = numberInput(1000, { required: false, min: 1, max: 2 ** 31 - 1, step: 1 });
  async function action() {
    const passages = unit.value === "passages";
    try {
      for (const { name } of datasets.filter(({ matchCount }) => passages || matchCount > 0))
        await call(
          "HintService/JudgeDataset",
          { parent: name, passages, limit: limit.valueAsNumber || 0 },
          { signal },
        );
    } finally {
      onStarted();
    }
  }
  return form(
    { submit: "Send to the judge", action, primary: false },
    h(
      "p.muted",
      `The language model ${model} reads the guideline and excerpts of the notes. Its answers become a hint.`,
    ),
    field("What to judge", unit),
    field("Most calls for a rule", limit, "The rest is learnt from those. Leave it empty to judge all."),
  );
}
