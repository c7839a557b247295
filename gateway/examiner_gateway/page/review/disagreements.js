// The queue of matches or passages on which reviewers differ. An answer given here settles one.

import { watch } from "../audit/watch.js";
import { SETTLEMENT } from "../labelling/answers.js";
import { listenForKeys } from "../labelling/keys.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { empty } from "../ui/layout.js";

/**
 * @template {{ name: string }} Item
 * @template Answer
 * @param {import("./disputes.js").Disputes<Item, Answer>} disputes
 * @param {api.Dataset} dataset
 * @param {AbortSignal} signal
 */
export async function disagreementsTab(disputes, dataset, signal) {
  const load = () => disputes.load(dataset.name, signal);
  const first = await load();
  /** @type {Map<string, (typeof first)[number]>} */
  const known = new Map();
  const unsent = [...disputes.unsaved()].filter(
    ([, { kind, withdrawn }]) => kind === SETTLEMENT && !withdrawn,
  );
  const settled = new Set(unsent.map(([name]) => name));
  /** @type {Set<string>} */
  const reopened = new Set();
  /** @type {string[]} */
  let queue = [];

  const [tally, givenAnswers] = [h("strong"), h("div")];
  const later = button(["Later", h("kbd", { "aria-hidden": true }, "L")], postpone, ".quiet", {
    "aria-keyshortcuts": "l",
  });
  const about = h("span.muted.grows", disputes.about);
  const stale = h("p.notice", { role: "status" });
  const top = h("div.stack.tight", h("div.row", tally, about, later), givenAnswers, stale);
  /** @type {Set<string>} */
  let unresolved = new Set();
  /** @type {Source<Item>} */
  const source = {
    kind: SETTLEMENT,
    current: () => known.get(queue[0])?.item,
    placeholder: () =>
      empty(
        "No disagreements to settle",
        h("p", `A ${disputes.what} appears here when two reviewers answer it differently.`),
      ),
    answered({ name }) {
      settled.add(name);
      reorder(queue.filter((other) => other !== name));
    },
    undone({ name }) {
      settled.delete(name);
      reopened.add(name);
      reorder([name, ...queue]);
    },
  };
  const view = disputes.view(source, signal, ({ name }) => known.get(name).answers);

  /** @param {string[]} names */
  function reorder(names) {
    queue = [...new Set(names)];
    top.hidden = queue.length === 0;
    later.hidden = queue.length < 2;
    fill(tally, `${plural(queue.length, "disagreement")} to settle`);
    const shown = known.get(queue[0]);
    fill(givenAnswers, shown && disputes.table(shown.item, shown.answers));
    const resolvedElsewhere = queue.length > 0 && !unresolved.has(queue[0]) && !reopened.has(queue[0]);
    fill(
      stale,
      resolvedElsewhere && [
        "Someone else has resolved this one meanwhile. ",
        button("Go on", () => reorder(queue.slice(1))),
      ],
    );
    view.refresh();
  }

  function postpone() {
    reorder([...queue.slice(1), ...queue.slice(0, 1)]);
  }

  /** @param {typeof first} disagreements */
  function show(disagreements) {
    for (const one of disagreements) known.set(one.item.name, one);
    unresolved = new Set(disagreements.map(({ item }) => item.name).filter((name) => !settled.has(name)));
    // The one on the screen must not change while the reviewer reads it.
    reorder([...queue.filter((name, index) => index === 0 || unresolved.has(name)), ...unresolved]);
  }

  listenForKeys({ l: postpone }, signal);
  watch(first, load, show, signal);
  return [top, view.node];
}
