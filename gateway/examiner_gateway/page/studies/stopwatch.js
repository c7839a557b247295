// How long something has been on the screen.

/**
 * It stands still while the tab is hidden.
 * @param {AbortSignal} signal
 */
export function stopwatch(signal) {
  let [before, since] = [0, performance.now()];
  let running = !document.hidden;
  const seconds = () => before + (running ? (performance.now() - since) / 1000 : 0);
  /** @param {number} from */
  function restart(from = 0) {
    [before, since, running] = [from, performance.now(), !document.hidden];
  }
  document.addEventListener("visibilitychange", () => restart(seconds()), { signal });
  return { seconds, restart };
}
