// Refreshes a screen after each of this reviewer's saved answers, and every few seconds for other reviewers'.

import { outbox } from "../api/outbox.js";
import { coalesce, pause, withRetries } from "../api/repeat.js";

/** For a screen on which answers are given. Each of them refreshes it, and many reviewers may have it open. */
export const WHILE_ANSWERING = { quiet: 10 };

/**
 * Calls `show` with `first`, and then with each result of `load` that differs. Returns a function that loads now.
 * @template T
 * @param {T} first
 * @param {() => Promise<T>} load
 * @param {(latest: T) => unknown} show
 * @param {AbortSignal} signal
 * @param {{ rest?: number, quiet?: number }} seconds The least between two loads, and the most.
 */
export function watch(first, load, show, signal, { rest = 0.3, quiet = 4 } = {}) {
  let [shown, timer] = [JSON.stringify(first), 0];
  function wait() {
    clearInterval(timer);
    if (!signal.aborted) timer = setInterval(() => document.hidden || refresh(), quiet * 1000);
  }
  const refresh = coalesce(async () => {
    wait();
    const latest = await withRetries(load, signal);
    if (JSON.stringify(latest) !== shown) show(latest);
    shown = JSON.stringify(latest);
    await pause(rest);
  });
  wait();
  signal.addEventListener("abort", () => clearInterval(timer));
  outbox.addEventListener("saved", refresh, { signal });
  outbox.addEventListener("read", refresh, { signal });
  show(first);
  return refresh;
}
