// How a cluster is shown wherever it appears: its colour, its name and its decision.

import { h } from "../ui/dom.js";

// Steps of the golden angle keep the hues of near numbers apart.
export const colourOf = (number) =>
  `oklch(${[62, 52, 72][number % 3]}% 0.14 ${(250 + number * 137.5) % 360})`;

export const clusterNumber = ({ number }) =>
  h("span.cluster-number", h("span.swatch", { style: { background: colourOf(number) } }), number);

/** The name reads like a context: the words before, the match highlighted, the words after. */
export function clusterName({ terms, title }) {
  if (terms.length === 0) return h("span.cluster-name", title);
  const on = (side) =>
    terms
      .filter((term) => term.side === side)
      .map(({ word }) => word)
      .join(" · ");
  const part = (side, place) =>
    on(side) && h("span", { title: place }, h("span.unseen", `${place}: `), on(side));
  return h(
    "span.cluster-name",
    part("SIDE_LEFT", "Before the match"),
    " ",
    h("mark", part("SIDE_MATCH", "In the match") || "…"),
    " ",
    part("SIDE_RIGHT", "After the match"),
  );
}

export const DECISIONS = {
  DECISION_OK: { text: "✓ Called OK", look: ".ok", matches: "okMatches" },
  DECISION_MIXED: { text: "± Called mixed", look: ".unsure", matches: "mixedMatches" },
  DECISION_NOK: { text: "✕ Called NOK", look: ".nok", matches: "nokMatches" },
};

export function decisionBadge(sample) {
  const decision = DECISIONS[sample?.decision];
  return decision && h(`span.badge${decision.look}`, decision.text);
}
