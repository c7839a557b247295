// Cuts a passage and its context into the pieces that are shown and marked.
//
// Offsets here are the API's: code points from the note's start. A string's own indices are UTF-16 units.

/**
 * @typedef {object} Piece
 * @property {number} start
 * @property {number} end
 * @property {string} text
 * @property {"word" | "sign" | "space" | "match" | "context"} kind A mark runs from a word or a sign to another.
 */

/** In code points: how far a mark may run on after its passage. */
const REACH = 300;
const PUNCTUATION = /\p{P}\p{M}*/gu;
const WITHIN_NUMBER = /(?<=\p{Nd})[.,:/-](?=\p{Nd})/gu;

/** @param {api.Offsets} a @param {api.Offsets} b */
export const overlap = (a, b) => a.start < b.end && b.start < a.end;

/**
 * A passage's context as code points, and the offset of the first.
 * @param {api.Passage} passage
 */
function lettersOf({ span, context: { left, match, right } }) {
  return { letters: [...left, ...match, ...right], origin: span.start - [...left].length };
}

/** @param {api.Passage} passage @param {api.Offsets} mark */
export function textOf(passage, { start, end }) {
  const { letters, origin } = lettersOf(passage);
  return letters.slice(start - origin, end - origin).join("");
}

/**
 * Where the words of `text` begin and end, in code points. "120/80" is one word, and "pain.Aspirin" is two.
 * @param {string} text
 */
function wordCuts(text) {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  const cuts = new Set(Array.from(segments, ({ index }) => index));
  for (const { index, 0: sign } of text.matchAll(PUNCTUATION)) cuts.add(index).add(index + sign.length);
  for (const { index } of text.matchAll(WITHIN_NUMBER)) for (const at of [index, index + 1]) cuts.delete(at);
  return [...cuts].map((index) => [...text.slice(0, index)].length);
}

/**
 * The whole context, in order. No piece crosses an end of the passage, of a match or of one of `marks`.
 * @param {api.Passage} passage
 * @param {api.Offsets[]} marks
 * @returns {Piece[]}
 */
export function piecesOf(passage, marks) {
  const { span, matches } = passage;
  const { letters, origin } = lettersOf(passage);
  const all = { start: origin, end: origin + letters.length };
  const markable = { start: span.start, end: Math.min(all.end, span.end + REACH) };
  const words = wordCuts(textOf(passage, markable))
    .map((at) => span.start + at)
    .filter((at) => !matches.some(({ start, end }) => start < at && at < end));
  const ends = [all, span, markable, ...matches, ...marks].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([...words, ...ends])]
    .filter((at) => all.start <= at && at <= all.end)
    .sort((a, b) => a - b);

  /** @param {api.Offsets} piece @param {string} text @returns {Piece["kind"]} */
  function kindOf(piece, text) {
    if (matches.some((match) => overlap(match, piece))) return "match";
    if (!overlap(markable, piece)) return "context";
    if (/^[\s\p{Cc}\p{Cf}]+$/u.test(text)) return "space";
    return /^\p{P}/u.test(text) ? "sign" : "word";
  }
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const text = letters.slice(start - origin, end - origin).join("");
    return { start, end, text, kind: kindOf({ start, end }, text) };
  });
}

/** @param {Piece} piece */
export const canEndMark = ({ kind }) => kind === "word" || kind === "sign";

/**
 * The pieces that a mark from `from` towards `to` takes. It stops before a match, and has no space at its ends.
 * @param {Piece[]} pieces
 * @param {number} from
 * @param {number} to
 */
export function stretch(pieces, from, to) {
  const way = to < from ? pieces.slice(to, from + 1).reverse() : pieces.slice(from, to + 1);
  const stop = way.findIndex(({ kind }) => kind === "match" || kind === "context");
  return (stop < 0 ? way : way.slice(0, stop)).filter(canEndMark).sort((a, b) => a.start - b.start);
}

/**
 * `marks` and one more, in order. Those that it overlaps become part of it.
 * @param {api.Offsets[]} marks
 * @param {api.Offsets} mark
 */
export function withMark(marks, mark) {
  const joined = [mark, ...marks.filter((other) => overlap(other, mark))];
  const whole = {
    start: Math.min(...joined.map(({ start }) => start)),
    end: Math.max(...joined.map(({ end }) => end)),
  };
  return [...marks.filter((other) => !joined.includes(other)), whole].sort((a, b) => a.start - b.start);
}
