// Hints: choosing fields that steer the draws, and how good each has proved.

import { coalesce } from "../api/repeat.js";
import { call, listAll } from "../api/rpc.js";
import { may } from "../api/session.js";
import { button, form, tickBox } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, percent } from "../ui/format.js";
import { denoised, shareText } from "../ui/interval.js";
import { folded, forEngineers, table } from "../ui/layout.js";
import { followOperation } from "../ui/operation.js";
import { judgeForm } from "./judge.js";

/** Tick boxes for the fields to take as hints. It is hidden while there are none to offer. */
export function hintFields() {
  const list = h("div.row");
  const node = h(
    "fieldset.stack.tight",
    { hidden: true },
    h("legend", "Hints (optional)"),
    h(
      "small.hint",
      "Fields with a program's scores or guesses. A good one saves labels. Reviewers do not see them, and they count in no figure.",
    ),
    list,
  );
  /** @type {ReturnType<typeof tickBox>[]} */
  let ticks = [];
  const read = () => ticks.filter(({ control }) => control.checked).map(({ control }) => control.value);
  return {
    node,
    read,
    /** @param {string[]} names */
    offer(names) {
      const next = [...new Set(names)].map(
        (value) =>
          ticks.find(({ control }) => control.value === value) ?? tickBox(`Hint: ${value}`, { value }),
      );
      if (next.length === ticks.length && next.every((tick, at) => tick === ticks[at])) return;
      ticks = next;
      node.hidden = ticks.length === 0;
      fill(list, ticks);
    },
    /** @param {string[]} datasets @param {AbortSignal} signal */
    async store(datasets, signal) {
      if (read().length > 0) await call("HintService/AddHints", { datasets, fields: read() }, { signal });
    },
  };
}

/**
 * @param {string} parent A dataset's name, an audit's or a study's.
 * @param {string[]} datasets Its datasets' names.
 * @param {AbortSignal} signal
 */
export function hintsPanel(parent, datasets, signal) {
  const [body, runs] = [h("div.stack.tight"), h("div.stack.tight")];
  /** @type {Map<string, { node: HTMLElement, following: AbortController }>} By the operation's name. */
  const followed = new Map();
  /** @param {string[]} operations */
  function follow(operations) {
    for (const [name, run] of followed) {
      if (operations.includes(name)) continue;
      run.following.abort();
      run.node.remove();
      followed.delete(name);
    }
    for (const name of operations.filter((one) => !followed.has(one))) {
      const run = { node: h("div"), following: new AbortController() };
      followed.set(name, run);
      runs.append(run.node);
      // It also ends when its hint is removed, which the next list shows.
      followOperation(name, run.node, AbortSignal.any([signal, run.following.signal])).then(update, () => {});
    }
  }
  const update = coalesce(async () => {
    try {
      const hints = await listAll("HintService/ListHints", "hints", { parent }, { signal });
      node.hidden = hints.length === 0 && !may("manage");
      if (hints.length > 0 && !hadHints) details.open = hadHints = true;
      follow(hints.map(({ operation }) => operation).filter(Boolean));
      fill(body, hints.length > 0 ? hintTable(hints, datasets.length > 1, remove) : NONE);
    } catch (error) {
      if (!signal.aborted) fill(body, h("p.problem", { role: "alert" }, error.message));
    }
  });
  /** @param {api.Hint} hint */
  async function remove({ name }) {
    await call("HintService/DeleteHint", { name }, { signal });
    update();
  }
  const details = forEngineers(
    "For engineers: ways to need fewer labels",
    body,
    runs,
    may("manage") && folded("Add hints", () => addForm(datasets, update, signal)),
  );
  const node = h("section.panel", { "aria-label": "Hints" }, details);
  let hadHints = false;
  node.hidden = true;
  return { node, update };
}

const NONE =
  "A hint is another program's guess at whether each match is right. Good guesses help to pick the matches worth showing, so reviewers finish sooner. None is in use.";

/** @param {string[]} datasets @param {() => void} onAdded @param {AbortSignal} signal */
async function addForm(datasets, onAdded, signal) {
  const own = await Promise.all(datasets.map((name) => call("RuleService/GetDataset", { name }, { signal })));
  const names = own.flatMap(({ metadataFields }) => metadataFields);
  const fields = hintFields();
  fields.offer(names);
  async function action() {
    if (fields.read().length === 0) throw new Error("Tick at least one field.");
    await fields.store(datasets, signal);
    onAdded();
  }
  return [
    names.length > 0 && form({ submit: "Use as hints", action, primary: false }, fields.node),
    await judgeForm(own, onAdded, signal),
  ];
}

/** @param {api.Hint[]} hints @param {boolean} withRule @param {(hint: api.Hint) => unknown} remove */
function hintTable(hints, withRule, remove) {
  /** @param {api.Hint} hint */
  const noThreshold = ({ valueCount }) => h("span.muted", valueCount > 0 ? "no probability" : "no value yet");
  /** @type {Column<api.Hint>[]} */
  const columns = [
    {
      title: "Hint",
      cell: (hint) => [
        withRule ? `${hint.rule}: ${hint.title}` : hint.title,
        h(
          "div.muted",
          `${count(hint.valueCount)} ${hint.passages ? "passages" : "matches"}`,
          hint.judgedCount !== undefined && `, ${count(hint.judgedCount)} judged`,
        ),
      ],
    },
    {
      title: "Its own figure",
      cell: (hint) => (hint.naive === undefined ? noThreshold(hint) : percent(hint.naive)),
    },
    { title: "By the reviewers", cell: ({ measured }) => shareText(measured) },
    {
      title: "Agrees with them",
      cell: (hint) => (hint.naive === undefined ? noThreshold(hint) : shareText(hint.agreement)),
    },
    { title: "Ranking (AUC)", cell: ({ auc }) => aucText(auc) },
  ];
  if (may("manage"))
    columns.push({
      title: "",
      cell: (hint) => button("Remove", () => remove(hint), "", { "aria-label": `Remove ${hint.title}` }),
    });
  return [
    table("Hints", columns, hints),
    h(
      "small.hint",
      "A hint's own figure is the share of matches that it calls OK, or of passages in which it sees a miss. It is no result. ",
      "Ranking is how often it puts a right one above a wrong one: 0.5 is chance, and 1 is always.",
    ),
  ];
}

/** @param {api.Interval} [auc] */
function aucText(auc) {
  if (!auc) return h("span.muted", "no estimate yet");
  const ends = [Math.floor(denoised(100 * auc.low)), Math.ceil(denoised(100 * auc.high))];
  const range = auc.low === auc.high ? "exact" : ends.map((end) => (end / 100).toFixed(2)).join(" to ");
  return h("span.estimate", h("strong", auc.value.toFixed(2)), " ", h("span.muted", `(${range})`));
}
