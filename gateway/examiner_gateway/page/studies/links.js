// From a dataset to the studies that it is in.

import { listAll } from "../api/rpc.js";
import { h } from "../ui/dom.js";

/** Newest first. @param {AbortSignal} signal */
export const allStudies = (signal) => listAll("StudyService/ListStudies", "studies", {}, { signal });

/** @param {api.Study[]} studies @param {api.Dataset} dataset */
export const withDataset = (studies, { name }) =>
  studies.filter(({ rules }) => rules.some(({ dataset }) => dataset === name));

/** @param {api.Dataset} dataset @param {AbortSignal} signal */
export const studiesOf = async (dataset, signal) => withDataset(await allStudies(signal), dataset);

/** @param {api.Study[]} studies */
export const studyLinks = (studies, tag = "p") =>
  studies.length > 0 &&
  h(
    tag,
    studies.length > 1 ? "In the studies " : "In the study ",
    studies.map(({ name, title }, at) => [at > 0 && ", ", h("a", { href: `#/${name}` }, title)]),
  );
