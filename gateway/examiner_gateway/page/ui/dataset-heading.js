// The top of every screen about one dataset.

import { idOf } from "../api/rpc.js";
import { may } from "../api/session.js";
import { nextStepLink } from "../rules/next-step.js";
import { h } from "./dom.js";
import { dateTime, matches, plural } from "./format.js";
import { heading } from "./layout.js";

/**
 * `purpose` stands under the title.
 * @type {{ title: string, path: string, purpose: string, needs?: Permission, has?: keyof api.Dataset }[]}
 */
const VIEWS = [
  { title: "Label", path: "label", purpose: "right or wrong", needs: "label" },
  { title: "Read", path: "read", purpose: "for what it missed", needs: "label" },
  { title: "Review", path: "review", purpose: "past answers", needs: "label" },
  { title: "Explore", path: "explore", purpose: "the matches", needs: "manage" },
  { title: "Results", path: "results", purpose: "and signing" },
  { title: "Improve", path: "improve", purpose: "the rule", needs: "manage" },
  { title: "Filter", path: "filter", purpose: "for engineers", needs: "manage" },
  { title: "Check", path: "check", purpose: "new notes", has: "check" },
];

/**
 * The address of one of a dataset's screens. `parts` are names or numbers.
 * @param {string} name
 * @param {...(string | number)} parts
 */
export const datasetLink = (name, ...parts) =>
  ["#", name, ...parts.map((part) => idOf(String(part)))].join("/");

/** @param {api.Dataset} dataset */
export const datasetSize = (dataset) =>
  `${matches(dataset.matchCount)} from ${plural(dataset.documentCount, "note")}`;

/**
 * When its notes will be deleted. Nothing if there is no retention period.
 * @param {api.Dataset} dataset
 */
export const datasetExpiry = ({ expireTime, expired }) =>
  expired
    ? "Its notes have been deleted, and its results stay"
    : expireTime && `Its notes will be deleted on ${dateTime(expireTime)}`;

/**
 * Maps each dataset's name to a title that includes its rule and its version.
 * @param {api.Rule[]} rules
 */
export function datasetTitles(rules) {
  /** @param {api.Rule} rule @returns {SelectOption[]} */
  const titled = (rule) =>
    rule.versions.flatMap(({ number, datasets }) =>
      datasets.map(({ name, title }) => [name, `${rule.title}, version ${number}, ${title}`]),
    );
  return new Map(rules.flatMap(titled));
}

/** @param {api.Dataset} dataset @param {string} current */
export function datasetHeading(dataset, current) {
  /** @param {(typeof VIEWS)[number]} view */
  const offered = ({ path, needs, has }) =>
    path === current || ((!needs || may(needs)) && (!has || dataset[has]));
  // Without matches, there may still be a study's readings.
  const matchless = dataset.check ? ["check"] : ["review", "improve"];
  const views = dataset.matchCount > 0 ? VIEWS : VIEWS.filter(({ path }) => matchless.includes(path));
  const links = views.filter(offered).map(({ title, path, purpose }) =>
    h(
      "a",
      {
        href: datasetLink(dataset.name, path),
        "aria-description": purpose,
        "aria-current": path === current && "page",
      },
      title,
      h("small", { "aria-hidden": true }, purpose),
    ),
  );
  const about = [
    `Version ${dataset.version.number}`,
    `Imported as “${dataset.title}”`,
    datasetSize(dataset),
    datasetExpiry(dataset),
  ];
  return heading(
    dataset.rule,
    [about.filter(Boolean).join(" · "), nextStepLink(dataset)],
    h("nav.switch", { "aria-label": "Dataset" }, links),
  );
}
