// What a new study is to find out: its figures, its goals, and the fields to check.

import { field, numberInput, select, textArea, textInput, tickBox } from "../ui/controls.js";
import { fill, h, keyedList } from "../ui/dom.js";
import { matches } from "../ui/format.js";
import { FIGURES } from "./figures.js";
import { listed } from "./sources.js";

/** @typedef {Partial<Pick<api.StudyRule, "goal" | "goalFigure">>} RuleGoal */

/** @param {string[]} chosen @returns {Fields<string[]>} */
export function figureFields(chosen = ["precision", "recall", "f1"]) {
  const ticks = [...FIGURES].map(([value, { title, meaning }]) =>
    tickBox(title, { value, checked: chosen.includes(value) }, meaning),
  );
  /** @param {string} start */
  const column = (start) =>
    h(
      "div.stack.tight",
      ticks.filter(({ control }) => (/^(note|patient)_/.exec(control.value)?.[1] ?? "") === start),
    );
  return {
    node: h("fieldset.columns.goals", h("legend", "Figures to report"), ["", "note", "patient"].map(column)),
    read: () => ticked(ticks),
  };
}

/** @param {ReturnType<typeof tickBox>[]} ticks */
const ticked = (ticks) => ticks.filter(({ control }) => control.checked).map(({ control }) => control.value);

/**
 * `read` gives nothing while the first choice, `unset`, stands.
 * @param {string} label
 * @param {string} [unset]
 * @returns {Fields<RuleGoal>}
 */
export function goalChoice(label, unset) {
  /** @type {SelectOption<keyof api.Goal | "" | "none">[]} */
  const kinds = [
    ["", unset],
    ["none", "Just an estimate"],
    ["bar", "Pass or fail"],
    ["width", "A narrow interval"],
  ];
  const kind = select(
    kinds.filter(([, text]) => text),
    "",
    { onchange: choose },
  );
  const figure = select([...FIGURES].map(([name, { title }]) => [name, title]));
  const inputs = {
    bar: numberInput(90, { min: 1, max: 99.99, step: "any" }),
    width: numberInput(10, { min: 0.1, max: 99, step: "any" }),
  };
  const fields = { bar: field("At least (%)", inputs.bar), width: field("Width (points)", inputs.width) };
  const figureField = field("For the figure", figure);
  function choose() {
    for (const one of Object.keys(inputs)) fields[one].hidden = inputs[one].disabled = one !== kind.value;
    figureField.hidden = !(kind.value in inputs);
  }
  choose();
  return {
    node: h("div.row", field(label, kind), figureField, Object.values(fields)),
    read() {
      const { value } = kind;
      if (value === "" || value === "none") return value ? { goal: {} } : undefined;
      return {
        goal: { [value]: Number((inputs[value].valueAsNumber / 100).toPrecision(12)) },
        goalFigure: figure.value,
      };
    },
  };
}

/**
 * A guideline and a goal for each rule. What is typed for a rule stays while others come and go.
 * @param {api.Rule[]} stored
 */
export function ruleFields(stored) {
  const node = h("div.stack.tight");
  /** @type {Map<string, { guideline: HTMLTextAreaElement, goal: Fields<RuleGoal> }>} */
  const typed = new Map();
  /** @type {(rules: { name: string, matchCount?: number }[]) => void} */
  const show = keyedList(node, ({ name }) => {
    const placeholder = stored.find(({ title }) => title === name)?.versions[0].guideline;
    if (!typed.has(name))
      typed.set(name, {
        guideline: textArea("", { rows: 2, placeholder }),
        goal: goalChoice("Its goal", "As for all"),
      });
    const [{ guideline, goal }, size] = [typed.get(name), h("span.muted")];
    const guidelineField = field("Guideline", guideline, placeholder && "Leave it empty to keep this one.");
    return {
      node: h(
        "fieldset.study-rule",
        { "aria-label": name },
        h("div", h("h3", name), size),
        guidelineField,
        goal.node,
      ),
      update: ({ matchCount }) =>
        fill(size, matchCount === 0 ? "no matches" : matchCount && matches(matchCount)),
    };
  });
  return {
    node,
    /** @param {{ title: string, matchCount?: number }[]} rules */
    offer: (rules) => show(rules.map(({ title, matchCount }) => ({ name: title, matchCount }))),
    /** @param {string} title */
    guidelineOf: (title) => typed.get(title)?.guideline.value.trim() ?? "",
    /** @param {string} title */
    goalOf: (title) => typed.get(title)?.goal.read(),
  };
}

export function attributeFields() {
  const [list, others] = [h("div.row"), textInput()];
  /** @type {ReturnType<typeof tickBox>[]} */
  let ticks = [];
  return {
    node: h(
      "fieldset.stack.tight",
      h("legend", "Fields to check (optional)"),
      h(
        "small.hint",
        "Such as a value, a unit or a negation. Reviewers see them with each match, in every rule that gives them a value.",
      ),
      list,
      field("Other fields", others, "Put commas between their names."),
    ),
    /** @param {string[]} names */
    offer(names) {
      const next = [...new Set(names)].map(
        (value) => ticks.find(({ control }) => control.value === value) ?? tickBox(value, { value }),
      );
      if (next.length === ticks.length && next.every((tick, at) => tick === ticks[at])) return;
      ticks = next;
      fill(list, ticks);
    },
    read: () => [...ticked(ticks), ...listed(others.value)],
  };
}
