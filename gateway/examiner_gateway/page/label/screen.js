// Label: the audit's draws, one at a time, beside the guideline and the estimate.

import { call, newId } from "../api/rpc.js";
import { may } from "../api/session.js";
import { deck } from "../labelling/deck.js";
import { guidelineView } from "../rules/guideline.js";
import { datasetHeading } from "../ui/dataset-heading.js";
import { h } from "../ui/dom.js";
import { empty, panel } from "../ui/layout.js";
import { follow } from "../ui/operation.js";
import { estimatePanel } from "./estimate-panel.js";
import { Hand } from "./hand.js";

export async function labelScreen({ dataset: id }, signal) {
  const dataset = await call("RuleService/GetDataset", { name: `datasets/${id}` }, { signal });
  const top = datasetHeading(dataset, "label");
  if (!may("label"))
    return [top, empty("This token cannot label", h("p", "Sign in with a reviewer's token."))];
  const audit = dataset.audit
    ? await call("AuditService/GetAudit", { name: dataset.audit }, { signal })
    : await call(
        "AuditService/CreateAudit",
        { parent: dataset.name, audit: {}, requestId: newId() },
        { signal },
      );

  const hand = new Hand(audit, signal);
  const cards = deck(hand, signal);
  hand.addEventListener("change", cards.refresh);
  return [
    top,
    h(
      "div.with-aside",
      h(
        "section.panel.stack",
        { "aria-label": "Match" },
        h("h2", "Is the highlighted match right?"),
        cards.node,
      ),
      h(
        "aside.stack.compact",
        panel("What counts as OK", guidelineView(dataset.version)),
        estimatePanel(audit, signal),
        dataset.operation && !dataset.clustering && backgroundWork(dataset.operation, signal),
      ),
    ),
  ];
}

function backgroundWork(operation, signal) {
  const node = panel("Finding clusters", h("p.muted", "You can label in the meantime. Every answer counts."));
  follow(operation, node, signal).then(() => node.remove());
  return node;
}
