// An experiment's cells, most accurate first.

import { h } from "../ui/dom.js";
import { count, percent, plural } from "../ui/format.js";
import { table } from "../ui/layout.js";
import { stateBadge } from "../ui/operation.js";

const SCORES = {
  accuracy: "Accuracy",
  baseline: "Random baseline",
  precision: "Precision",
  recall: "Recall",
  mixedFraction: "Mixed",
};

export const cellTally = ({ scoredCount, cellCount, failedCount }) =>
  `${count(scoredCount)} of ${plural(cellCount, "cell")} scored${failedCount ? `, ${count(failedCount)} failed or refused` : ""}`;

export function resultsTable({ inputs, variedParameters }, cells) {
  const share =
    (key) =>
    ({ score }) =>
      score?.[key] === undefined ? "–" : percent(score[key], 1);
  const columns = [
    inputs.length > 1 && { title: "Dataset", cell: ({ datasetTitle }) => datasetTitle },
    ...variedParameters.map((name) => ({ title: name, cell: ({ parameters }) => parameters[name] ?? "–" })),
    { title: "Clusters", numeric: true, cell: ({ clusterSizes }) => clusterSizes.length || "–" },
    ...Object.entries(SCORES).map(([key, title]) => ({ title, numeric: true, cell: share(key) })),
    cells.some(({ score }) => !score) && {
      title: "State",
      cell: ({ state, error }) => [stateBadge(state), h("p.problem", error)],
    },
  ];
  return table("Results", columns.filter(Boolean), cells);
}
