// What a pipeline needs in order to use a filter.

import { downloadModel, saveFile } from "../api/files.js";
import { form } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { panel } from "../ui/layout.js";

/** Returns `{node, update(threshold)}`. */
export function pipelinePanel({ name, number, model, version }, signal) {
  const [remote, local] = [h("code"), h("code")];
  const action = async () =>
    saveFile(`filter-${number}.zip`, await downloadModel(model, "zip", signal), signal);
  const entry = (title, code) => [h("dt.muted", title), h("dd", code)];
  return {
    node: panel(
      "Use it in your pipeline",
      h(
        "dl.entries",
        entry("Name", h("code", name)),
        entry("Version", h("code", version)),
        entry("With this server", remote),
        entry("With its files, unpacked", local),
      ),
      form({ submit: "Download its files", action, inline: true }),
      h("small.hint", "The files hold words from the notes. Keep them as safe as the notes."),
    ),
    update(threshold) {
      fill(remote, `[score >= ${threshold} for score in client.score("${name}", matches)]`);
      fill(local, `load_filter(Path("filter-${number}")).with_threshold(${threshold}).keeps(matches)`);
    },
  };
}
