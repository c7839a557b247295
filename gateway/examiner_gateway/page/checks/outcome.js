// Starts a check, and names its answer wherever it appears.

import { call, newId } from "../api/rpc.js";
import { go } from "../shell/router.js";
import { datasetLink } from "../ui/dataset-heading.js";
import { succeeded } from "../ui/operation.js";

export function outcomeOf(check) {
  if (!succeeded(check)) return { sign: "…", text: "Check not finished", look: ".idle" };
  return check.auditAgain
    ? { sign: "!", text: "Audit again", look: ".unsure" }
    : { sign: "=", text: "Nothing new found", look: ".busy" };
}

export async function startCheck(dataset) {
  await call("CheckService/CreateCheck", { parent: dataset, requestId: newId() });
  go(datasetLink(dataset, "check"));
}
