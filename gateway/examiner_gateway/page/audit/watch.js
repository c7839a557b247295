// Refreshes a screen after each of this reviewer's saved answers, and every few seconds for other reviewers'.

import { outbox } from "../api/outbox.js";
import { coalesce, pause, withRetries } from "../api/repeat.js";

const SECONDS = 4;

/**
 * Calls `show` with `first`, and then with each result of `load` that differs. Returns a function that loads now.
 * @template T
 * @param {T} first
 * @param {() => Promise<T>} load
 * @param {(latest: T) => unknown} show
 * @param {AbortSignal} signal
 * @param {number} rest The least seconds between two loads.
 */
export function watch(first, load, show, signal, rest = 0.3) {
  let shown = JSON.stringify(first);
  const refresh = coalesce(async () => {
    const latest = await withRetries(load, signal);
    if (JSON.stringify(latest) !== shown) show(latest);
    shown = JSON.stringify(latest);
    await pause(rest);
  });
  const timer = setInterval(() => document.hidden || refresh(), SECONDS * 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
  outbox.addEventListener("saved", refresh, { signal });
  outbox.addEventListener("read", refresh, { signal });
  show(first);
  return refresh;
}
