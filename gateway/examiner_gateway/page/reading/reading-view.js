// Reads one passage at a time, by key or by button. Recall audits and their disagreements both use it.

import { saveReading } from "../api/outbox.js";
import { isInSight, isShortcut, keyButtons } from "../labelling/keys.js";
import { fill, h } from "../ui/dom.js";
import { Marker, markingHelp } from "./marker.js";
import { marksView, misses, unfinishedMarks } from "./marks.js";
import { overlap, textOf } from "./pieces.js";

/**
 * Call `refresh` when the source has changed by itself. `proposed` gives the marks that a passage starts with.
 * @param {Source<api.Passage>} source
 * @param {AbortSignal} signal
 * @param {(passage: api.Passage) => api.Offsets[]} proposed
 */
export function readingView(source, signal, proposed = () => []) {
  /** @type {{ passage: api.Passage, marks: api.Offsets[] }[]} */
  const history = [];
  /** @type {api.Passage} */
  let shown;
  /** @type {Marker} */
  let marker;
  let renewing = false;

  const [place, lastAnswer] = [h("div"), h("p.last.grows", { role: "status" })];
  const announcement = h("p.unseen", { "aria-live": "polite" });
  const keyButton = keyButtons(signal);
  const saveTitle = h("strong");
  const nothingButton = keyButton(
    "n",
    h("span", h("strong", "✓ Nothing missed"), h("small", "No mention here, or the rule found them all")),
    () => submit(false),
    ".ok",
  );
  const saveButton = keyButton(
    "s",
    h("span", saveTitle, h("small", "Every miss here is marked")),
    () => submit(true),
    ".miss",
  );
  const wholeButton = keyButton("w", "Whole note", toggleWhole, ".quiet");
  const undoButton = keyButton("z", "Undo", undo, ".quiet");
  const controls = h("div.stack", h("div.answers.two", nothingButton, saveButton), markingHelp());

  // The arrows reach the passage from anywhere, so that no Tab is needed after a click on a button.
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.defaultPrevented || !isShortcut(event) || target.closest("[role=tab]")) return;
    if (!event.key.startsWith("Arrow") && target.closest("a, button, summary")) return;
    if (event.key === "Enter" && !event.repeat) submit(true);
    else marker?.onKey(event);
  }
  document.addEventListener("keydown", onKey, { signal });

  /** Each answer has its own key, so that the wrong one neither drops marks nor passes a passage. @param {boolean} marked */
  async function submit(marked) {
    const passage = shown;
    if (!passage || renewing || !isInSight(place)) return;
    const { marks } = marker;
    if (marks.length > 0 && !marked)
      return marker.warn(
        `You have marked ${misses(marks.length)}. Press S to save, or remove the marks first.`,
      );
    if (marks.length === 0 && marked)
      return marker.warn("Nothing is marked. If nothing was missed, press N.");
    const renewal = source.renew?.();
    if (renewal) {
      renewing = true;
      await renewal;
      renewing = false;
      // Marks are work, so they are saved even if the passage has gone to someone else. That makes a second look.
      if (shown?.name !== passage.name && !marked) {
        const gone = "That passage went to someone else while you were away, so your answer was not taken.";
        fill(lastAnswer, h("strong", gone));
        return;
      }
    }
    saveReading({ passage: passage.name, kind: source.kind, marks });
    unfinishedMarks(passage).forget();
    history.push({ passage, marks });
    source.answered(passage);
    refresh();
    fill(lastAnswer, h("span.muted", "Last: "), marksView(passage, marks));
  }

  async function undo() {
    if (marker?.canUndo) return marker.undo();
    if (history.length === 0 || renewing) return;
    const { passage, marks } = history.at(-1);
    saveReading({ passage: passage.name, kind: source.kind, withdrawn: true });
    history.pop();
    unfinishedMarks(passage).set(marks);
    source.undone(passage);
    refresh();
    fill(lastAnswer, h("span.muted", "Taken back. Answer this passage again."));
  }

  async function toggleWhole() {
    await marker?.toggleWholeNote(signal);
    showControls();
  }

  function showControls() {
    const count = marker?.marks.length ?? 0;
    controls.hidden = wholeButton.hidden = !marker;
    wholeButton.ariaPressed = String(Boolean(marker?.showsWholeNote));
    undoButton.disabled = history.length === 0 && !marker?.canUndo;
    nothingButton.ariaDisabled = String(count > 0);
    saveButton.ariaDisabled = String(count === 0);
    fill(saveTitle, count > 0 ? `Save ${misses(count)}` : "Save the marks");
  }

  /** @param {api.Passage} passage */
  function show(passage) {
    const [unfinished, focused] = [unfinishedMarks(passage), place.contains(document.activeElement)];
    const made = new Marker(passage, unfinished.get() ?? proposed(passage));
    made.addEventListener("change", () => {
      unfinished.set(made.marks);
      showControls();
    });
    marker = made;
    fill(place, marker.node);
    if (focused) marker.focus();
    const found = passage.matches.filter((match) => overlap(match, passage.span));
    const texts = found.map((match) => textOf(passage, match)).join(", ");
    fill(announcement, `Passage: ${passage.context.match} The rule found: ${texts || "nothing"}.`);
  }

  function refresh() {
    const passage = source.current();
    if (!passage) {
      marker = undefined;
      const placeholder = source.placeholder();
      if (place.firstChild !== placeholder) fill(place, placeholder);
    } else if (passage.name !== shown?.name) show(passage);
    shown = passage;
    showControls();
  }

  refresh();
  return {
    node: h(
      "div.deck.stack",
      place,
      controls,
      h("div.row", lastAnswer, wholeButton, undoButton),
      announcement,
    ),
    refresh,
  };
}
