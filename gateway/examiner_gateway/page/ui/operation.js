// An operation's or a job's state, progress and error, with Cancel and Retry.

import { pause, withRetries } from "../api/repeat.js";
import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { answerButton } from "./controls.js";
import { fill, h } from "./dom.js";

/** @type {ByEnum<api.State, [text: string, tone: string]>} */
const STATES = {
  STATE_WAITING: ["Waiting", ""],
  STATE_QUEUED: ["Queued", ""],
  STATE_RUNNING: ["Running", ".busy"],
  STATE_SUCCEEDED: ["✓ Done", ".ok"],
  STATE_FAILED: ["✕ Failed", ".nok"],
  STATE_CANCELLED: ["Cancelled", ".unsure"],
};

/** @param {{ state: api.State }} work */
export const succeeded = ({ state }) => state === "STATE_SUCCEEDED";

/** @param {api.State} state */
export function stateBadge(state) {
  const [text, tone] = STATES[state];
  return h(`span.badge${tone}`, text);
}

/**
 * For an operation or a job. `actions` stand beside its title.
 * @param {...Child} actions
 */
export function workView(...actions) {
  const [state, title, stage, error] = [h("span"), h("strong.grows"), h("span.muted"), h("p.problem")];
  const bar = h("progress", { "aria-label": "Progress" });
  const progressRow = h("div.row", bar, stage);
  return {
    node: h("div.work", h("div.row", state, title, actions), progressRow, error),
    /** @param {api.Operation | api.Job} work */
    update(work) {
      fill(state, stateBadge(work.state));
      fill(title, work.title);
      fill(stage, `${Math.floor(work.progress * 100)}%`, work.stage && h("span.stage", ` · ${work.stage}`));
      fill(error, work.error);
      bar.value = work.progress;
      progressRow.hidden = "done" in work ? work.done : work.state !== "STATE_RUNNING";
    },
  };
}

/**
 * A `workView` with Cancel and Retry.
 * @param {string} name
 * @param {...Child} actions
 */
export function operationView(name, ...actions) {
  /** @param {"CancelOperation" | "RetryOperation"} method */
  const send = (method) => async () => update(await call(`OperationService/${method}`, { name }));
  // Each takes the other's place, where the second click of a double click would find it.
  const [cancel, retry] = [
    answerButton("Cancel", send("CancelOperation")),
    answerButton("Retry", send("RetryOperation")),
  ];
  const view = workView(actions, may("manage") && [cancel, retry]);

  /** @param {api.Operation} operation */
  function update(operation) {
    view.update(operation);
    const focused = [cancel, retry].some((one) => one === document.activeElement);
    cancel.hidden = operation.done;
    retry.hidden = !operation.done || (succeeded(operation) && !operation.failedCount);
    if (focused) [cancel, retry].find(({ hidden }) => !hidden)?.focus();
  }

  return { node: view.node, update };
}

/**
 * Shows an operation in `container` until it succeeds, through failures and retries, and then returns it.
 * @param {string} name
 * @param {HTMLElement} container
 * @param {AbortSignal} signal
 */
export async function followOperation(name, container, signal) {
  const view = operationView(name);
  for (;;) {
    const operation = await withRetries(
      () => call("OperationService/GetOperation", { name }, { signal }),
      signal,
    );
    if (succeeded(operation)) {
      view.node.remove();
      return operation;
    }
    view.update(operation);
    if (!view.node.parentNode) container.append(view.node);
    await pause(operation.done ? 1.5 : 0.5);
  }
}
