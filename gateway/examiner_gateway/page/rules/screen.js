// Rules: the home screen.

import { listAll } from "../api/rpc.js";
import { may } from "../api/session.js";
import { deleteNotesButton } from "../deleting/dialog.js";
import { allStudies } from "../studies/links.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { folded, heading, panel } from "../ui/layout.js";
import { importForm } from "./import-form.js";
import { ruleCard } from "./rule-card.js";
import { scanForm } from "./scan-form.js";

/** @param {RouteIds} _ @param {AbortSignal} signal */
export async function rulesScreen(_, signal) {
  const [rules, studies] = await Promise.all([
    listAll("RuleService/ListRules", "rules", {}, { signal }),
    allStudies(signal),
  ]);
  const stored =
    rules.length > 0 && folded("Or run regexes over notes that are stored already", () => scanForm(signal));
  const importer = may("manage") && panel("Import a rule's matches", importForm(rules, signal), stored);
  if (rules.length === 0) return welcome(importer);

  const toggle = importer && button("Import matches", () => showImporter(Boolean(importer.hidden)));
  /** @param {boolean} shown */
  function showImporter(shown) {
    importer.hidden = !shown;
    toggle.ariaExpanded = String(shown);
  }
  if (importer) showImporter(false);
  return [
    heading(
      "Rules",
      "Precision says how often a rule's matches are right. Recall says how few it misses. The true figure very likely lies in the range in brackets. A dataset is one batch of notes, with its matches.",
      h("div.row", deleteNotesButton(rules), toggle),
    ),
    h(
      "div.stack",
      importer,
      rules.map((rule) => ruleCard(rule, studies, signal)),
    ),
  ];
}

/** @param {HTMLElement} importer */
function welcome(importer) {
  return h(
    "div.stack.medium",
    h("h1", "How often is your rule right?"),
    h(
      "p.lead",
      "A rule searches clinical notes for something, such as a dose or a symptom. Each piece of text that it finds is a match. " +
        "You label some matches as right or wrong. PatternExaminer then estimates what share of them all is right " +
        "(the rule's precision), and gives you a report to sign.",
    ),
    importer &&
      h("p", "To check several rules at once, ", h("a", { href: "#/studies" }, "start a study"), "."),
    importer ||
      h("p.notice", "There are no rules yet. They appear here once their owner has imported their matches."),
  );
}
