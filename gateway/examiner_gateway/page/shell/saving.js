// Says on every screen what is unsaved or has gone wrong.

import { discard, outbox, resend, sendingFault, unsaved } from "../api/outbox.js";
import { retrying } from "../api/repeat.js";
import { idOf } from "../api/rpc.js";
import { answerText } from "../labelling/answers.js";
import { button } from "../ui/controls.js";
import { fill, h, keyedList } from "../ui/dom.js";
import { plural } from "../ui/format.js";

export function showSaving() {
  const status = h("span.saving");
  const [delayed, refused, failed] = [h("p.banner.unsure", { role: "alert" }), h("div"), h("div")];
  const showRefused = keyedList(refused, refusalBanner);
  let labelled = false;
  document.getElementById("account").prepend(status);
  fill(document.getElementById("banners"), delayed, refused, failed);

  function update() {
    const entries = unsaved();
    const waiting = entries.filter(({ refusal }) => !refusal).length;
    const troubled = entries.length > waiting || (waiting > 0 && sendingFault());
    labelled ||= entries.length > 0;
    if (troubled) fill(status, h("span.badge.nok", `${plural(entries.length, "label")} not saved`));
    else fill(status, waiting ? "Saving…" : labelled && "✓ All labels saved");
    const [fault] = retrying.faults.values();
    const kept = "Your unsaved labels are kept in this browser, and are sent as soon as possible.";
    const warning =
      waiting && sendingFault() ? `${sendingFault()} ${kept}` : fault ? `${fault} Trying again…` : "";
    if (delayed.textContent !== warning) fill(delayed, warning);
    showRefused(entries.filter(({ refusal }) => refusal).map((entry) => ({ name: entry.requestId, entry })));
  }

  outbox.addEventListener("change", update);
  retrying.addEventListener("change", update);
  addEventListener("beforeunload", (event) => unsaved().length > 0 && event.preventDefault());
  // A failure that no form or screen has shown ends here.
  addEventListener("unhandledrejection", (event) => {
    const { name, code, message } = event.reason;
    if (name === "AbortError" || typeof code === "string") event.preventDefault();
    if (name === "AbortError") return;
    fill(
      failed,
      h(
        "div.banner.nok",
        { role: "alert" },
        h("span.grows", message),
        button("Dismiss", () => fill(failed)),
      ),
    );
  });
  addEventListener("hashchange", () => fill(failed));
}

function refusalBanner({ entry }) {
  const what = entry.label.withdrawn ? "Your undo" : `Your answer “${answerText(entry.label)}”`;
  const node = h(
    "div.banner.nok",
    { role: "alert" },
    h("span.grows", `${what} for match ${idOf(entry.label.match)} was not saved. ${entry.refusal}`),
    button("Send again", () => resend(entry)),
    button("Discard", () => discard(entry)),
  );
  return { node, update() {} };
}
