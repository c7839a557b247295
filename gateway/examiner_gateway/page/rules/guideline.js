// A version's guideline, which the rule's owner can write.

import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { button, field, form, textArea } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

export const GUIDELINE_HINT =
  "Say when a match is right, and settle the doubtful cases. It cannot change once it has labels.";

/** @param {string} guideline */
export const guidelineText = (guideline) =>
  guideline ? h("p.typed", { dir: "auto" }, guideline) : h("p.muted", "No guideline yet.");

/** @param {api.RuleVersion} version */
export function guidelineView(version, editable = may("manage")) {
  const node = h("div.guideline");

  /** @param {Pick<api.RuleVersion, "guideline">} version */
  function show({ guideline }) {
    fill(
      node,
      guidelineText(guideline),
      editable &&
        button(guideline ? "Edit the guideline" : "Write a guideline", () => edit(guideline), ".link"),
    );
  }

  /** @param {string} guideline */
  function edit(guideline) {
    const text = textArea(guideline, { rows: 5 });
    const action = async () =>
      show(await call("RuleService/SetGuideline", { name: version.name, guideline: text.value }));
    fill(
      node,
      form({ submit: "Save the guideline", action }, field("Guideline", text, GUIDELINE_HINT)),
      button("Leave it as it was", () => show({ guideline }), ".link"),
    );
    text.focus();
  }

  show(version);
  return node;
}
