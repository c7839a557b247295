// Studies: those that there are, and a new one.

import { listAll } from "../api/rpc.js";
import { may } from "../api/session.js";
import { h } from "../ui/dom.js";
import { day } from "../ui/format.js";
import { empty, heading } from "../ui/layout.js";
import { studySize } from "./heading.js";
import { budgetText } from "./progress.js";

/** @param {RouteIds} _ @param {AbortSignal} signal */
export async function studiesScreen(_, signal) {
  const studies = await listAll("StudyService/ListStudies", "studies", {}, { signal });
  return [
    heading(
      "Studies",
      "Several rules over the same notes: one budget, one queue for the reviewers, and one table to sign.",
    ),
    studies.length > 0 ? h("div.stack.tight", studies.map(card)) : empty("No study yet"),
  ];
}

/** @param {api.Study} study */
function card(study) {
  const { name, title, budget, createTime, signatures, closed } = study;
  return h(
    "section.panel.row",
    { "aria-label": title },
    h(
      "div.grows",
      h("h2", title),
      h(
        "small.hint",
        `${studySize(study)} · budget: ${budgetText(budget).toLowerCase()} · started ${day(createTime)}`,
      ),
    ),
    signatures.length > 0 && h("span.badge.ok", `✓ Signed ${day(signatures[0].createTime)}`),
    may("label") &&
      !closed &&
      h(signatures.length > 0 ? "a.button" : "a.button.primary", { href: `#/${name}/answer` }, "Answer"),
    h("a.button", { href: `#/${name}` }, "Results"),
  );
}
