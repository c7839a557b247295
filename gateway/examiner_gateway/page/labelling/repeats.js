// What the reviewer has already said of the same words, as in templated notes.

import { isAnswered } from "./answers.js";

/** The server knows the answers up to when it sent a match, and this adds those given since. */
export class Repeats {
  /** @type {Map<string, Answered>} By context key. */
  #given = new Map();

  /** @param {api.Match} match @returns {Answered | undefined} */
  earlier({ contextKey, earlierAnswer, earlierReason }) {
    const said = this.#given.get(contextKey) ?? { answer: earlierAnswer, reason: earlierReason };
    return contextKey && isAnswered(said) ? said : undefined;
  }

  /** With `{}`, an answer was taken back. @param {api.Match} match @param {Answered} said */
  note({ contextKey }, { answer, reason }) {
    this.#given.set(contextKey, { answer, reason });
  }
}
