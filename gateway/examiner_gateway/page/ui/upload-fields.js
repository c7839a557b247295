// The file chooser and the progress bar that every upload form has.

import { commitFiles, sendFiles } from "../api/files.js";
import { fill, h } from "./dom.js";

/** @param {FileList} files */
export const titleOf = (files) => (files.length === 1 ? files[0].name : `${files.length} files`);

/** Returns the `node` to place in a form, and `show(share)`. At 1 the files are being read; null clears it. */
export function uploadProgress() {
  const node = h("div.row", { role: "status" });
  /** @param {number | null} share */
  function show(share) {
    if (share === null) return fill(node);
    const bar = h("progress", { "aria-label": "Upload", value: share < 1 ? share : null });
    fill(node, bar, h("span.muted", share < 1 ? "Sending…" : "Reading and checking…"));
  }
  return { node, show };
}

/**
 * Returns the file `input`, the `progress` to place in the form, and `send(upload)`, which gives the result's name.
 * @param {AbortSignal} signal
 */
export function uploadFields(signal) {
  const input = h("input", { type: "file", required: true });
  const progress = uploadProgress();

  /** @param {NewUpload} upload */
  async function send(upload) {
    const { files } = input;
    progress.show(0);
    try {
      const sent = await sendFiles({ title: titleOf(files), ...upload }, files, progress.show, signal);
      return (await commitFiles(sent, signal)).result;
    } finally {
      progress.show(null);
    }
  }

  return { input, progress: progress.node, send };
}
