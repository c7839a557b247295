// A study's matches and passages, as its one queue holds them.

import { unsavedLabels, unsavedReadings } from "../api/outbox.js";
import { call, idOf } from "../api/rpc.js";
import { RULE_KEYS } from "../reading/reading-view.js";

/** @typedef {api.StudyItem & { name: string, passage?: SharedPassage }} Item */

/**
 * @param {api.Study} study
 * @returns {import("../label/assignment-queue.js").Units<Item>}
 */
export function itemsOf(study) {
  // A rule keeps its key through the whole study.
  const keys = new Map(study.rules.map(({ title }, place) => [title, RULE_KEYS[place]]));
  /** A passage is one item, whichever rules it is read for. @param {string} passage */
  const nameOf = (passage) => `${study.name}/passages/${idOf(passage)}`;
  /** @param {string} name */
  const isOurs = (name) => study.rules.some(({ dataset }) => name.startsWith(`${dataset}/`));

  /** @param {api.StudyItem} item @returns {Item} */
  function named(item) {
    if (item.match) return { ...item, name: item.match.name };
    const [first, ...others] = item.passages;
    const rules = item.rules.map((title, at) => ({
      title,
      key: keys.get(title),
      matches: item.passages[at].matches,
    }));
    const passage = others.length > 0 ? { ...first, rules } : first;
    return { ...item, name: nameOf(first.name), passage };
  }

  return {
    queueSize: 8,
    words: { one: "question", many: "questions", verb: "answer" },
    unsaved() {
      /** @type {Map<string, { withdrawn?: boolean }>} */
      const answers = unsavedLabels();
      for (const [name, reading] of unsavedReadings()) if (isOurs(name)) answers.set(nameOf(name), reading);
      return answers;
    },
    async assign(request, options) {
      const response = await call("StudyService/AssignStudyItems", request, options);
      return { ...response, name: study.name, items: response.items.map(named) };
    },
  };
}

/**
 * One reading for each of the item's rules.
 * @param {Item} item
 * @param {NewReading & { marks?: Mark[] }} reading
 * @returns {NewReading[]}
 */
export const readingsOf = ({ passages }, { marks, withdrawn }) =>
  passages.map(({ name }, rule) => ({
    passage: name,
    withdrawn,
    marks: marks
      ?.filter((/** @type {Mark} */ { rules }) => !rules || rules.includes(rule))
      .map(({ start, end }) => ({ start, end })),
  }));
