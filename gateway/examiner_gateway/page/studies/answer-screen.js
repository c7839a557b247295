// A study's one queue of matches and passages, beside the guidelines. It shows no figures, which could sway a reviewer.

import { saveLabel, saveReadings } from "../api/outbox.js";
import { call } from "../api/rpc.js";
import { may } from "../api/session.js";
import { watch } from "../audit/watch.js";
import { AssignmentQueue } from "../label/assignment-queue.js";
import { labellingView } from "../labelling/labelling-view.js";
import { Trail } from "../labelling/trail.js";
import { readingView } from "../reading/reading-view.js";
import { guidelineText, toGuideline } from "../rules/guideline.js";
import { lasting } from "../shell/lasting.js";
import { notAReviewer } from "../shell/not-a-reviewer.js";
import { fill, h } from "../ui/dom.js";
import { empty, panel } from "../ui/layout.js";
import { attributeChecker } from "./attributes.js";
import { studyHeading } from "./heading.js";
import { itemsOf, readingsOf } from "./items.js";
import { progressLine, whyDone } from "./progress.js";
import { stopwatch } from "./stopwatch.js";

/** @import { Item } from "./items.js" */

// Working out a study's figures takes the server longer than an audit's.
const REST_SECONDS = 3;

/** @param {RouteIds} ids @param {AbortSignal} signal */
export async function answerScreen({ study: id }, signal) {
  const load = () => call("StudyService/GetStudy", { name: `studies/${id}` }, { signal });
  let study = await load();
  const top = studyHeading(study, "Answer");
  if (!may("label")) return [top, notAReviewer()];
  if (study.closed) return [top, empty("Nothing is left to answer", h("p", whyDone(study)))];

  const owners = [study.name, ...study.rules.map(({ dataset }) => dataset)];
  const queue = new AssignmentQueue(itemsOf(study), study.name, owners, signal);
  const [progress, task, place, aside] = [
    h("div.verdict-place"),
    h("div", { role: "status" }),
    h("div"),
    h("aside.stack.compact"),
  ];
  const [trail, clock, checker] = [Trail.ofScreen(), stopwatch(signal), attributeChecker(signal)];
  /** @type {WeakMap<object, Item>} The items that have been shown, by their match or passage. */
  const items = lasting("study items", () => new WeakMap());
  /** @type {Item} */
  let shown;
  let lastTask = "";

  const finished = () =>
    empty(
      "Nothing is left to answer",
      h("p", `${whyDone(study)} Thank you.`),
      h("a.button", { href: `#/${study.name}` }, "See the results"),
    );

  /**
   * The queue as one of the two views sees it.
   * @template {object} Part
   * @param {(item: Item) => Part} partOf
   * @returns {Source<Part>}
   */
  const sourceOf = (partOf) => ({
    current: () => shown && partOf(shown),
    placeholder: () => (study.done && queue.isEmpty ? finished() : queue.placeholder()),
    renew: () => queue.renew(),
    answered(part) {
      queue.answered(items.get(part));
      refresh();
    },
    undone(part) {
      queue.undone(items.get(part));
      refresh();
    },
  });
  const timed = () => ({ name: study.name, seconds: clock.seconds() });
  const labelling = labellingView(
    sourceOf(({ match }) => match),
    signal,
    {
      trail,
      save: (label) =>
        saveLabel(label, {
          ...timed(),
          ...(label.answer === "ANSWER_OK" && { corrections: checker.corrections() }),
        }),
      fields: (match) => checker.show(match, items.get(match)),
    },
  );
  const reading = readingView(
    sourceOf(({ passage }) => passage),
    signal,
    {
      trail,
      save: (given, passage) => saveReadings(readingsOf(items.get(passage), given), timed()),
    },
  );

  /** @param {Item} item */
  function show(item) {
    items.set(item.match ?? item.passage, item);
    clock.restart();
    const { node } = item.match ? labelling : reading;
    if (!place.contains(node)) fill(place, node);
    const now = JSON.stringify([Boolean(item.match), item.rules]);
    const changed = now !== lastTask;
    if (changed) {
      fill(task, taskView(item, lastTask !== ""));
      fill(aside, guidelines(study, item));
    } else task.firstElementChild.classList.remove("new");
    lastTask = now;
  }

  function refresh() {
    const [before, item] = [shown, queue.current()];
    shown = item;
    task.hidden = aside.hidden = !item;
    if (item && item.name !== before?.name) show(item);
    labelling.refresh();
    reading.refresh();
  }

  fill(place, labelling.node);
  queue.addEventListener("change", refresh);
  /** @param {api.Study} latest */
  function update(latest) {
    study = latest;
    fill(progress, progressLine(study));
    refresh();
  }
  watch(study, load, update, signal, { rest: REST_SECONDS });
  return [
    top,
    progress,
    h(
      "div.with-aside",
      h("section.panel.stack.answering", { "aria-label": "Question" }, task, toGuideline(), place),
      aside,
    ),
  ];
}

/** @param {Item} item @param {boolean} isNew */
function taskView({ match, rules }, isNew) {
  const [title, question] = match
    ? [rules[0], "Is the highlighted match right?"]
    : rules.length === 1
      ? [rules[0], "Did the rule miss anything in the blue passage?"]
      : [`Reading for ${rules.length} rules`, "Did any of them miss something in the blue passage?"];
  return h(
    isNew ? "div.task.new" : "div.task",
    h("h2", title),
    h("p.grows", question),
    h("strong.change", match ? "New rule: see its guideline →" : "Now read for misses"),
  );
}

/** @param {api.Study} study @param {Item} item */
function guidelines(study, { match, rules }) {
  const own = study.rules.filter(({ title }) => rules.includes(title));
  if (match)
    return panel(
      "What counts as OK",
      h("h3", own[0].title),
      h("div.guideline", guidelineText(own[0].guideline)),
    );
  return panel(
    own.length > 1 ? "What the rules should find" : "What the rule should find",
    h("small.hint", "Mark whatever would be OK as a match. If its rule found a part of it, that is no miss."),
    h(
      "div.guidelines",
      { tabindex: 0 },
      own.map(({ title, guideline }) => h("div", h("h3", title), guidelineText(guideline))),
    ),
  );
}
