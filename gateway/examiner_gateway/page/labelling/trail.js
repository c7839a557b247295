// A reviewer's answers on one screen: the last in words, and the ways to take each back.

import { fill, h } from "../ui/dom.js";

/** Views that take turns on a screen share one. */
export class Trail {
  node = h("p.last.grows", { role: "status" });
  /** @type {(() => void)[]} */
  #undoers = [];

  get isEmpty() {
    return this.#undoers.length === 0;
  }

  /** @param {...Child} content */
  say(...content) {
    fill(this.node, content);
  }

  /** @param {() => void} undo */
  add(undo) {
    this.#undoers.push(undo);
  }

  /** If that throws, the answer stands. */
  undo() {
    const undo = this.#undoers.pop();
    try {
      undo?.();
    } catch (error) {
      this.add(undo);
      throw error;
    }
  }
}
