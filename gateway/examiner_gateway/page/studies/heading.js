// The top of a study's screens.

import { may } from "../api/session.js";
import { h } from "../ui/dom.js";
import { day, plural } from "../ui/format.js";
import { heading } from "../ui/layout.js";

/** @param {api.Study} study */
export function studySize({ rules, noteCount, patientCount }) {
  const patients = patientCount > 0 ? ` of ${plural(patientCount, "patient")}` : "";
  return (
    plural(rules.length, "rule") + (noteCount > 0 ? ` over ${plural(noteCount, "note")}${patients}` : "")
  );
}

/** @param {api.Study} study @param {string} current */
export function studyHeading(study, current) {
  /** @param {string} title @param {string} path */
  const link = (title, path) =>
    h("a", { href: `#/${study.name}${path}`, "aria-current": title === current && "page" }, title);
  return heading(
    study.title,
    `${studySize(study)} · started ${day(study.createTime)}`,
    may("label") &&
      h(
        "nav.switch",
        { "aria-label": "Study" },
        link("Answer", "/answer"),
        link("Results", ""),
        may("manage") && link("Repeat", "/repeat"),
      ),
  );
}
