// What reviewers can differ on: matches and passages.

import { unsavedLabels, unsavedReadings } from "../api/outbox.js";
import { listAll } from "../api/rpc.js";
import { labelTable } from "../labelling/history.js";
import { labellingView } from "../labelling/labelling-view.js";
import { marksView } from "../reading/marks.js";
import { withMark } from "../reading/pieces.js";
import { readingView } from "../reading/reading-view.js";
import { dateTime } from "../ui/format.js";
import { table } from "../ui/layout.js";

/**
 * @template Item, Answer
 * @typedef {object} Disputes
 * @property {string} what
 * @property {string} about
 * @property {(parent: string, signal: AbortSignal) => Promise<{ item: Item, answers: Answer[] }[]>} load
 * @property {() => Map<string, NewLabel | NewReading>} unsaved
 * @property {(item: Item, answers: Answer[]) => Child} table
 * @property {(source: Source<Item>, signal: AbortSignal, answersTo: (item: Item) => Answer[]) => View} view
 */

/** @typedef {{ node: HTMLElement, refresh: () => void }} View */

const CAPTION = "The reviewers' answers";

/** @type {Disputes<api.Match, api.Label>} */
export const ON_MATCHES = {
  what: "match",
  about: "Your answer is the last word. Until then, the first answer counts.",
  async load(parent, signal) {
    const found = await listAll("AuditService/ListDisagreements", "disagreements", { parent }, { signal });
    return found.map(({ match, labels }) => ({ item: match, answers: labels }));
  },
  unsaved: unsavedLabels,
  table: (_, labels) => labelTable(CAPTION, labels),
  view: (source, signal) => labellingView(source, signal),
};

/** @type {Disputes<api.Passage, api.Reading>} */
export const ON_PASSAGES = {
  what: "passage",
  about: "Remove the wrong marks. Your answer is the last word.",
  async load(parent, signal) {
    const request = { parent, disputed: true };
    const found = await listAll("RecallService/ListReadPassages", "passages", request, { signal });
    // Oldest first, so that a new one joins the end of the queue.
    return found.reverse().map(({ passage, readings }) => ({ item: passage, answers: readings }));
  },
  unsaved: unsavedReadings,
  table(passage, readings) {
    /** @type {Column<api.Reading>[]} */
    const columns = [
      { title: "Reviewer", cell: ({ reviewer }) => reviewer },
      { title: "Answer", cell: ({ marks }) => marksView(passage, marks) },
      { title: "When", cell: ({ createTime }) => dateTime(createTime) },
    ];
    return table(CAPTION, columns, readings);
  },
  view: (source, signal, answersTo) =>
    readingView(source, signal, {
      proposed: (passage) =>
        answersTo(passage)
          .flatMap(({ marks }) => marks)
          .reduce(withMark, []),
    }),
};
