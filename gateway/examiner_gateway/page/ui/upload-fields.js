// The file chooser and the progress bar that every upload form has.

import { uploadFiles } from "../api/files.js";
import { fill, h } from "./dom.js";

/** Returns the file `input`, the `progress` to place in the form, and `send(upload)`, which gives the result's name. */
export function uploadFields(signal) {
  const input = h("input", { type: "file", required: true });
  const progress = h("div.row", { role: "status" });

  function showProgress(share) {
    const bar = h("progress", { "aria-label": "Upload", value: share < 1 ? share : null });
    fill(progress, bar, h("span.muted", share < 1 ? "Sending…" : "Reading and checking…"));
  }

  async function send(upload) {
    const { files } = input;
    const title = files.length === 1 ? files[0].name : `${files.length} files`;
    showProgress(0);
    try {
      return await uploadFiles({ title, ...upload }, files, showProgress, signal);
    } finally {
      fill(progress);
    }
  }

  return { input, progress, send };
}
