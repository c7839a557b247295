// What an audit has found so far, in plain words.

import { outbox } from "../api/outbox.js";
import { coalesce, pause, persist } from "../api/repeat.js";
import { call } from "../api/rpc.js";
import { lineChart } from "../ui/chart.js";
import { fill, h } from "../ui/dom.js";
import { count, ends, percent, plural } from "../ui/format.js";
import { estimateText, intervalBar, isExact, isKnown } from "../ui/interval.js";
import { panel } from "../ui/layout.js";

export function estimatePanel(audit, signal) {
  const body = fill(h("div.stack.tight"), findings(audit));
  const refresh = coalesce(async () => {
    const latest = await persist(
      () => call("AuditService/GetAudit", { name: audit.name }, { signal }),
      signal,
    );
    fill(body, findings(latest));
    await pause(0.3);
  });
  outbox.addEventListener("saved", refresh, { signal });
  return panel("How precise is the rule?", body);
}

function findings({ result, labelCount, okCount, unsureCount }) {
  const tally = `${count(okCount)} OK, ${count(labelCount - okCount - unsureCount)} NOK, ${count(unsureCount)} unsure`;
  return [
    isKnown(result?.estimate)
      ? precision(result)
      : h("p", "No estimate yet. It appears with your first answer, and narrows as you go on."),
    labelCount > 0 && h("p.muted", h("strong", plural(labelCount, "label")), `: ${tally}`),
    isKnown(result?.estimate) &&
      !isExact(result.estimate) &&
      h("small.hint", "Doubtful matches are shown more often, so your share of OKs is not the estimate."),
  ];
}

function precision({ estimate, estimateIfUnsureOk, history }) {
  const [low, high] = ends(estimate, 1);
  return [
    headline(estimate),
    intervalBar(estimate),
    isExact(estimate)
      ? h("p", "Every match has a label, so this is exact.")
      : h(
          "p",
          "The true share is very likely between ",
          h("strong", low),
          " and ",
          h("strong", high),
          " (95% interval).",
        ),
    isKnown(estimateIfUnsureOk) &&
      h("p.muted", "Unsure counts as wrong. Counted as OK: ", estimateText(estimateIfUnsureOk, 1)),
    history.length > 1 && historyChart(history),
  ];
}

function headline(estimate) {
  // After one OK the estimate is 100%, and nobody should take that figure away.
  if (estimate.high - estimate.low > 0.5)
    return h("p.headline", h("strong.early", "Too early to tell"), "Keep labelling.");
  const about = !isExact(estimate) && h("small", "about ");
  return h("p.headline", h("strong", about, percent(estimate.precision, 1)), " of its matches are right");
}

function historyChart(history) {
  return lineChart({
    label: "How the interval has narrowed",
    x: { from: history[0].draws, to: history.at(-1).draws, title: "random draws answered" },
    y: { from: 0, to: 1, format: percent },
    lines: [history.map(({ draws, precision }) => [draws, precision])],
    band: history.map(({ draws, low, high }) => [draws, low, high]),
  });
}
