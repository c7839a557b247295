// An unsaved change to a regex: what was typed, and the fixes and terms accepted on top of that.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

// A draft outlasts a visit to another screen. It quotes the notes, so it never enters the browser's storage.
const drafts = new Map();

export function draftOf({ name, version }) {
  if (!drafts.has(name)) drafts.set(name, new Draft(version.pattern));
  return drafts.get(name);
}

/**
 * Tells of every "change". Its `state`, `{pattern, accepted, under}`, is replaced and never altered. An accepted
 * item is `{text, fix}` or `{text, term}`, and is known by its text. `under` is the state that was typed over.
 */
class Draft extends EventTarget {
  constructor(pattern) {
    super();
    this.original = this.state = { pattern, accepted: [] };
  }

  /** The `Edit` message. */
  get edit() {
    const { pattern, accepted } = this.state;
    return {
      pattern,
      terms: accepted.flatMap(({ term }) => term ?? []),
      fixes: accepted.flatMap(({ fix }) => fix ?? []),
    };
  }

  toggle(item) {
    const others = this.state.accepted.filter(({ text }) => text !== item.text);
    this.#become({ ...this.state, accepted: holds(this.state, item) ? others : [...others, item] });
  }

  /** `seen` is the state whose regex was typed over. It lags while an accepted item is being written in. */
  type(pattern, seen) {
    this.#become({ pattern, accepted: [], under: (!seen.accepted.length && seen.under) || seen });
  }

  undoTyping() {
    const { under, accepted } = this.state;
    this.#become({ ...under, accepted: [...under.accepted, ...accepted] });
  }

  reset() {
    this.#become(this.original);
  }

  #become(state) {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}

const holds = (state, item) => state.accepted.some(({ text }) => text === item.text);

const isTypedOver = ({ under }, item) => Boolean(under) && (holds(under, item) || isTypedOver(under, item));

/** A button that accepts `item`, and then undoes that. */
export function acceptButton(draft, item, title, signal) {
  const toggle = button(title, () => draft.toggle(item));
  const badge = h("span.badge.busy");
  function update() {
    const [held, typedOver] = [holds(draft.state, item), isTypedOver(draft.state, item)];
    fill(toggle, held ? "Undo" : title);
    fill(badge, held ? "✓ In the regex" : "Accepted, then edited");
    badge.hidden = !held && !typedOver;
    toggle.hidden = typedOver;
  }
  draft.addEventListener("change", update, { signal });
  update();
  return h("div.accept", badge, toggle);
}
