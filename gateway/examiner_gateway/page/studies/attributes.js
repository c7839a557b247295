// The fields that a rule gave a match, each corrected with one key.

import { isInSight, listenForKeys } from "../labelling/keys.js";
import { button, textInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

const KEYS = [..."asdfghjkl"];

/**
 * `show` takes an item's attributes, and `corrections` gives what the reviewer has changed in them.
 * @param {AbortSignal} signal
 */
export function attributeChecker(signal) {
  /** @type {WeakMap<api.Attribute, string>} They outlast an answer, for when it is taken back. */
  const corrected = new WeakMap();
  /** @type {api.Attribute[]} */
  let shown = [];
  /** @type {api.Attribute} The last that was marked wrong. */
  let latest;
  const list = h("div.attributes", { role: "group", "aria-label": "Fields to check" });
  const node = h(
    "div.stack.tight",
    h(
      "small.hint",
      "Are these fields right? If the match is right and a field is not, correct the field, and then press OK.",
    ),
    list,
  );
  const actions = Object.fromEntries(
    KEYS.map((key, at) => [key, () => isInSight(node) && toggle(shown[at])]),
  );
  listenForKeys({ ...actions, t: () => type(latest) }, signal, node);

  /** @param {api.Attribute} [attribute] */
  function toggle(attribute) {
    if (!attribute) return;
    const { yesOrNo, value } = attribute;
    if (!corrected.delete(attribute))
      corrected.set(attribute, yesOrNo ? (value === "yes" ? "no" : "yes") : "");
    latest = [attribute, latest, ...shown].find(
      (one) => shown.includes(one) && !one.yesOrNo && corrected.has(one),
    );
    draw();
  }

  /** @param {api.Attribute} [attribute] */
  function type(attribute) {
    if (!shown.includes(attribute) || !corrected.has(attribute)) return;
    const input = textInput({
      maxlength: 200,
      value: corrected.get(attribute),
      "aria-label": `True value of ${attribute.field}`,
      placeholder: "Then press Enter",
      oninput: () => corrected.set(attribute, input.value.trim()),
    });
    input.addEventListener("keydown", ({ key, isComposing }) => {
      if (!isComposing && (key === "Enter" || key === "Escape")) draw();
    });
    list.children[shown.indexOf(attribute)].lastElementChild.replaceWith(input);
    input.focus();
  }

  /** @param {api.Attribute} attribute @param {number} at */
  function row(attribute, at) {
    const { field, value, yesOrNo } = attribute;
    const [wrong, truth] = [corrected.has(attribute), corrected.get(attribute)];
    /** @param {string} key */
    const kbd = (key) => h("kbd", { "aria-hidden": true }, key.toUpperCase());
    const said = [
      kbd(KEYS[at]),
      h("span.muted", field),
      h(wrong ? "s" : "strong", { dir: "auto" }, value || "(empty)"),
      wrong && h("strong", { dir: "auto" }, truth ? `→ ${truth}` : "✕ wrong"),
    ];
    return h(
      "div",
      button(said, () => toggle(attribute), wrong ? ".nok" : "", {
        "aria-pressed": wrong,
        "aria-keyshortcuts": KEYS[at],
      }),
      wrong &&
        !yesOrNo &&
        button(["Type the true value", attribute === latest && kbd("t")], () => type(attribute), ".quiet"),
    );
  }

  const draw = () => fill(list, shown.map(row));

  return {
    /** @param {api.Attribute[]} attributes */
    show(attributes) {
      shown = attributes;
      draw();
      return attributes.length > 0 && node;
    },
    corrections: () =>
      Object.fromEntries(
        shown.filter((one) => corrected.has(one)).map((one) => [one.field, corrected.get(one)]),
      ),
  };
}
