// Labels on their way to the gateway. Each stays in localStorage until the gateway has acknowledged it.
//
// An entry has a key of its own, so tabs never overwrite one another. Every tab sends the entries oldest first,
// and the request id makes a second delivery harmless. No entry holds note text.

import { coalesce, pause } from "./repeat.js";
import { call, newId } from "./rpc.js";

let prefix;
let fault = "";

/** Tells of every "change", and of each label that was "saved" (the event's `detail`). */
export const outbox = new EventTarget();

export function openOutbox(holder) {
  prefix = `pattern-examiner.outbox/${encodeURIComponent(holder)}/`;
  addEventListener("storage", (event) => event.key?.startsWith(prefix) && changed());
  changed();
}

/** The unsaved entries, oldest first: `{order, requestId, label}`, with a `refusal` if the gateway refused it. */
export function unsaved() {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => JSON.parse(localStorage.getItem(key)))
    .filter(Boolean)
    .sort((a, b) => a.order - b.order);
}

/** The newest unsaved label of each match, by the match's name. */
export const unsavedLabels = () => new Map(unsaved().map(({ label }) => [label.match, label]));

/** Why the oldest entry could not be sent just now. Empty if all is well. */
export const sendingFault = () => fault;

/** Queues a label of a match or a miss. Throws if the browser cannot store it, and then the answer was not taken. */
export function saveLabel(label) {
  store({ order: (unsaved().at(-1)?.order ?? 0) + 1, requestId: newId(), label });
  changed();
}

export function resend({ order, requestId, label }) {
  store({ order, requestId, label });
  changed();
}

export function discard(entry) {
  remove(entry);
  changed();
}

const store = (entry) => localStorage.setItem(prefix + entry.requestId, JSON.stringify(entry));
const remove = (entry) => localStorage.removeItem(prefix + entry.requestId);
const announce = () => outbox.dispatchEvent(new Event("change"));

function changed() {
  announce();
  drain();
}

const drain = coalesce(async () => {
  for (let entry; (entry = unsaved().find(({ refusal }) => !refusal));) {
    await send(entry);
    announce();
    if (fault) await pause(1.5);
  }
});

async function send(entry) {
  const { label, requestId, order } = entry;
  const [method, request] = label.match.startsWith("searches/")
    ? ["FixService/LabelMiss", { name: label.match, answer: label.answer }]
    : ["AuditService/CreateLabel", { label, requestId }];
  try {
    await call(method, request, { seconds: 15 });
  } catch (error) {
    fault = error.passing || error.code === "unauthenticated" ? error.message : "";
    if (!fault) store({ ...entry, refusal: error.message });
    return;
  }
  fault = "";
  // A refused answer that this one replaces must never be sent after it.
  const replaced = unsaved().filter(
    (old) => old.refusal && old.label.match === label.match && old.order < order,
  );
  [entry, ...replaced].forEach(remove);
  outbox.dispatchEvent(new CustomEvent("saved", { detail: label }));
}
