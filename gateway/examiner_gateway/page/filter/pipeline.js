// What a pipeline needs in order to use a filter.

import { downloadModel, saveFile } from "../api/files.js";
import { call } from "../api/rpc.js";
import { credentials } from "../api/session.js";
import { form } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { panel } from "../ui/layout.js";

/** Python that runs as it stands. `judge` gives `keep` a value. @param {string} imported @param {string[]} judge */
const script = (imported, ...judge) =>
  [
    "from pattern_examiner import Match",
    imported,
    "",
    "# Put your rule's matches here: id, note's id, text, start, end.",
    'matches = [Match("1", "note-7", "BP 120/80 today.", 3, 9)]',
    "",
    ...judge,
    "print(keep)",
  ].join("\n");

/** @param {string} name @param {number} threshold */
const onServer = (name, threshold) =>
  script(
    "from pattern_examiner.client import Client",
    `with Client(project="${credentials().project.replace("projects/", "")}") as client:`,
    `    scores = client.score("${name}", matches)`,
    `keep = [score >= ${threshold} for score in scores]`,
  );

/** @param {string} file */
const fromFile = (file) =>
  script(
    "from pattern_examiner.filtering import load_filter",
    `keep = load_filter("${file}").keeps(matches).tolist()`,
  );

/**
 * `update` shows a chosen threshold, and `refresh` reloads the stored filter.
 * @param {api.Filter} filter
 * @param {AbortSignal} signal
 */
export function pipelinePanel(filter, signal) {
  const { name, number, model } = filter;
  const [version, remote, thresholdText] = [h("code"), h("pre"), h("span")];
  const file = `filter-${number}.zip`;
  let [stored, shown] = [filter, filter.threshold];

  /** @param {number} threshold */
  function update(threshold) {
    shown = threshold;
    fill(version, stored.version);
    fill(remote, onServer(name, shown));
    fill(
      thresholdText,
      String(stored.threshold),
      shown !== stored.threshold && `. It becomes ${shown} when you save a version or download the files.`,
    );
  }

  /** @param {api.Filter} latest */
  function showStored(latest) {
    stored = latest;
    update(shown);
  }

  async function action() {
    showStored(await call("FilterService/UpdateFilter", { name, threshold: shown }, { signal }));
    saveFile(file, await downloadModel(model, "zip", signal), signal);
  }

  /** @param {string} title @param {Child} value */
  const entry = (title, value) => [h("dt.muted", title), h("dd", value)];
  return {
    node: panel(
      "Use it in your pipeline",
      h(
        "dl.entries",
        entry("Name", h("code", name)),
        entry("Version", version),
        entry("Its threshold", thresholdText),
        entry("With this server", [
          remote,
          h(
            "small.hint",
            "On another machine, set PATTERN_EXAMINER_GATEWAY and PATTERN_EXAMINER_TOKEN first.",
          ),
        ]),
        entry("With its files", [
          h("pre", fromFile(file)),
          h("small.hint", `Run it in the folder that holds ${file}. There is no need to unpack that.`),
        ]),
      ),
      form({ submit: "Download its files", action, inline: true }),
      h("small.hint", "The files hold words from the notes. Keep them as safe as the notes."),
    ),
    update,
    refresh: async () => showStored(await call("FilterService/GetFilter", { name }, { signal })),
  };
}
