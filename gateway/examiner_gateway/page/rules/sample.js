// A random sample of a dataset that is too large for a recall audit or a study.

import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { go } from "../shell/router.js";
import { button } from "../ui/controls.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { h } from "../ui/dom.js";

const WHY =
  "These notes are too many for measuring what the rule misses, or for a study. A random sample of them can be used for both, " +
  "and is kept as a dataset of its own. Taking it can last a few minutes.";

/**
 * Nothing unless the dataset needs one. `tab` is where the sample opens.
 * @param {api.Dataset} dataset
 * @param {string} tab
 */
export function sampleOffer(dataset, tab) {
  async function take() {
    const sample = await call("UploadService/SampleNotes", { parent: dataset.name }, { seconds: 1800 });
    go(datasetLink(sample.dataset, tab));
  }
  return (
    dataset.needsSample &&
    h(
      "div.stack.tight.whole-row",
      h("p.muted", WHY),
      may("manage") ? h("div", button("Take a random sample", take)) : h("p", "Ask an engineer to take one."),
    )
  );
}
