// Runs several regexes over notes that are stored already, in one pass.

import { call, listAll, newId } from "../api/rpc.js";
import { go } from "../shell/router.js";
import { button, field, form, select, textInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { engineChoice } from "../ui/engines.js";
import { plural } from "../ui/format.js";

/** @typedef {{ title: string, pattern: string }} TypedRule */

/** @param {AbortSignal} signal */
export async function scanForm(signal) {
  const corpora = await listAll("ModelService/ListCorpora", "corpora", {}, { signal });
  const corpus = select(corpora.map((one) => [one.name, corpusText(one)]));
  const regexes = regexFields(signal);
  async function action() {
    await regexes.scan(corpora[corpus.selectedIndex]);
    go("#/");
  }
  return form(
    { submit: "Find the matches", action },
    field("Stored notes", corpus),
    regexes.node,
    regexes.progress,
  );
}

/**
 * A name and a regex for each rule. `scan` stores their matches, and gives the datasets' names.
 * @param {AbortSignal} signal
 * @param {TypedRule[]} like
 */
export function regexFields(signal, like = []) {
  const [list, progress] = [h("div.stack.tight"), h("p.muted", { role: "status" })];
  /** @type {{ title: HTMLInputElement, pattern: HTMLInputElement }[]} */
  const rules = [];
  /** @param {TypedRule} [rule] */
  function addRule(rule) {
    const [title, pattern] = [
      textInput({ value: rule?.title }),
      textInput({ class: "code", value: rule?.pattern }),
    ];
    const number = rules.push({ title, pattern });
    list.append(
      h("div.parameters", field(`Name of rule ${number}`, title), field(`Regex ${number}`, pattern)),
    );
  }
  for (const rule of like.length > 0 ? like : [undefined]) addRule(rule);
  const engine = engineChoice();
  /** @returns {TypedRule[]} */
  const read = () =>
    rules
      .map(({ title, pattern }) => ({ title: title.value.trim(), pattern: pattern.value }))
      .filter(({ title, pattern }) => title || pattern);

  /**
   * @param {Pick<api.Corpus, "name" | "title">} corpus
   * @param {(title: string) => NewUpload} more Further settings for each rule.
   */
  async function scan({ name, title }, more = () => ({})) {
    const typed = read();
    if (typed.length === 0 || typed.some(({ title, pattern }) => !title || !pattern))
      throw new Error("Give each rule a name and a regex.");
    /** @type {string[][]} */
    const [uploads, datasets] = [[], []];
    try {
      for (const rule of typed) {
        /** @type {NewUpload} */
        const named = { rule: rule.title, pattern: rule.pattern, title, corpus: name, ...more(rule.title) };
        if (engine.control.value) named.options = { engine: engine.control.value };
        const made = await call(
          "UploadService/CreateUpload",
          { upload: { ...named, kind: "UPLOAD_KIND_DATASET" }, requestId: newId() },
          { signal },
        );
        uploads.push(made.name);
      }
      const counts = await search(uploads);
      const empty = typed
        .map((rule) => rule.title)
        .filter((rule, at) => counts[at] === 0 && !more(rule).allowEmpty);
      if (empty.length > 0)
        throw new Error(`Nothing was stored, because these find no match: ${empty.join(", ")}.`);
      for (; uploads.length > 0; uploads.shift())
        datasets.push((await call("UploadService/CommitUpload", { name: uploads[0] }, { signal })).result);
    } finally {
      fill(progress);
      await Promise.allSettled(uploads.map((one) => call("UploadService/DeleteUpload", { name: one })));
    }
    return datasets;
  }

  /** @param {string[]} uploads */
  async function search(uploads) {
    for (;;) {
      const state = await call("UploadService/ScanCorpus", { uploads }, { signal });
      if (state.done) return state.matchCounts;
      fill(progress, `Searching the notes: ${Math.floor(100 * state.progress)}%`);
    }
  }

  const node = h(
    "div.stack",
    list,
    h(
      "div",
      button("Add another rule", () => addRule()),
    ),
    engine.node,
  );
  return { node, progress, read, scan };
}

/** @param {api.Corpus} corpus */
export function corpusText({ title, documentCount, patientCount }) {
  const patients = patientCount > 0 ? ` of ${plural(patientCount, "patient")}` : "";
  return `${title} (${plural(documentCount, "note")}${patients})`;
}
