// An unsaved change to a regex: what was typed, and the fixes and terms accepted on top of that.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

/** @typedef {{ text: string, fix?: api.Fix["condition"], term?: string }} DraftItem It is known by its text. */

/**
 * @typedef {object} DraftState
 * @property {string} pattern
 * @property {DraftItem[]} accepted
 * @property {DraftState} [previous] The state that was typed over.
 */

// A draft outlasts a visit to another screen. It quotes the notes, so it never enters the browser's storage.
/** @type {Map<string, Draft>} */
const drafts = new Map();

/** @param {api.Dataset} dataset */
export function draftOf({ name, version }) {
  if (!drafts.has(name)) drafts.set(name, new Draft(version.pattern));
  return drafts.get(name);
}

/** Emits "change". */
export class Draft extends EventTarget {
  /** @type {DraftState} It is replaced and never altered, so that states can be compared by identity. */
  state;
  /** @type {DraftState} */
  original;

  /** @param {string} pattern */
  constructor(pattern) {
    super();
    this.original = this.state = { pattern, accepted: [] };
  }

  /**
   * The `Edit` message, but for its engine.
   * @returns {Omit<api.Edit, "engine">}
   */
  get edit() {
    const { pattern, accepted } = this.state;
    return {
      pattern,
      terms: accepted.map(({ term }) => term).filter(Boolean),
      fixes: accepted.map(({ fix }) => fix).filter(Boolean),
    };
  }

  /** @param {DraftItem} item */
  toggle(item) {
    const others = this.state.accepted.filter(({ text }) => text !== item.text);
    this.#setState({ ...this.state, accepted: isAccepted(this.state, item) ? others : [...others, item] });
  }

  /**
   * `seen` is the state whose regex the editor showed. It is older than `state` while a preview is on its way.
   * @param {string} pattern
   * @param {DraftState} seen
   */
  type(pattern, seen) {
    this.#setState({ pattern, accepted: [], previous: (!seen.accepted.length && seen.previous) || seen });
  }

  undoTyping() {
    const { previous, accepted } = this.state;
    this.#setState({ ...previous, accepted: [...previous.accepted, ...accepted] });
  }

  reset() {
    this.#setState(this.original);
  }

  /** @param {DraftState} state */
  #setState(state) {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {DraftState} state @param {DraftItem} item */
const isAccepted = (state, item) => state.accepted.some(({ text }) => text === item.text);

/** @param {DraftState} state @param {DraftItem} item @returns {boolean} */
const isTypedOver = ({ previous }, item) =>
  Boolean(previous) && (isAccepted(previous, item) || isTypedOver(previous, item));

/**
 * A button that accepts `item`, and then undoes that.
 * @param {Draft} draft
 * @param {DraftItem} item
 * @param {string} title
 * @param {AbortSignal} signal
 */
export function acceptButton(draft, item, title, signal) {
  const toggle = button(title, () => draft.toggle(item));
  const badge = h("span.badge.busy");
  function update() {
    const [accepted, typedOver] = [isAccepted(draft.state, item), isTypedOver(draft.state, item)];
    fill(toggle, accepted ? "Undo" : title);
    fill(badge, accepted ? "✓ In the regex" : "Accepted, then edited");
    badge.hidden = !accepted && !typedOver;
    toggle.hidden = typedOver;
  }
  draft.addEventListener("change", update, { signal });
  update();
  return h("div.accept", badge, toggle);
}

/** @param {Draft} draft @param {string} term @param {string} title @param {AbortSignal} signal */
export const termButton = (draft, term, title, signal) =>
  acceptButton(draft, { text: `term ${term}`, term }, title, signal);
