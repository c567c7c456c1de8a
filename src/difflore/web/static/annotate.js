// The Annotate view: the change on the left, and on the right the keys that decide it.

import { changeView } from "./change.js";
import { Deck } from "./deck.js";
import { fill, h } from "./dom.js";
import { chip, count, explainLink, meter, percent, shortId } from "./format.js";
import { LabelPicker } from "./labels.js";
import { outbox } from "./outbox.js";

const POLL_MS = 3000;
const DONE = { skip: "skipped", reject: "rejected" };

export function annotate(session, who) {
  const deck = new Deck(who, draw);
  const picker = new LabelPicker(session.labels);
  const [stage, answer, progress] = [h(".stage"), h(".answer"), h(".stack.progress")];
  const status = h("p.status", { role: "status" });
  const keys = { l: () => picker.input.focus() };
  if (!who.blind) keys.e = () => (location.hash = `explain?${new URLSearchParams({ id: deck.current?.id ?? "" })}`);
  let [shown, shownCard, corrects, notice, failed] = [undefined, undefined, false, "", false];

  function button(key, text, act, attributes) {
    keys[key] = act;
    const onclick = ({ detail, currentTarget }) => {
      if (detail) currentTarget.blur(); // after a click, Space still scrolls
      if (detail === 2) refused("it was the second half of a double click");
      else act();
    };
    return h(
      "button.key",
      { onclick, "aria-keyshortcuts": key, ...attributes },
      h("kbd", { "aria-hidden": "true" }, key.toUpperCase()),
      text,
    );
  }

  /** A key that cannot count says so; it is never kept for a change that the annotator has not seen. */
  function refused(reason) {
    notice = reason ? `That did nothing: ${reason}.` : "";
    if (reason) draw();
    return Boolean(reason);
  }

  const blocked = () =>
    (outbox.failed && "an earlier choice is not saved yet") || (deck.busy && "an undo is under way");

  function choose(action, type) {
    if (refused(blocked() || (!deck.current && "no change is on screen"))) return;
    deck.choose(action, type, action === "label" ? picker.take() : null, corrects && action === "label");
  }

  function accept() {
    const prediction = deck.current?.card?.prediction;
    if (!refused(!prediction && "the model's answer is not on screen")) choose("label", prediction.type);
  }

  async function undo() {
    if (refused(blocked())) return;
    const reason = await deck.undo().then(
      (found) => !found && "there is nothing to undo",
      (error) => error.message,
    );
    if (reason) refused(reason);
  }

  const types = Object.entries(session.types).map(([type, category], index) =>
    button(`${(index + 1) % 10}`, [type, h("span.figure")], () => choose("label", type), {
      "data-type": type,
      "data-category": category,
    }),
  );
  const toggleCorrection = () => ((corrects = !corrects), draw());
  const correction =
    !who.blind &&
    session.is_history &&
    button("c", "Correction", toggleCorrection, { title: "Make the next label win in label, notes and search" });
  const actions = [
    !who.blind && button("a", "Agree", accept, { title: "Take the model's type" }),
    correction,
    button("s", "Skip", () => choose("skip"), { title: "Not now" }),
    button("x", "Reject", () => choose("reject"), { title: "Not fit to be labelled" }),
    button("u", "Undo", undo),
  ];
  const panel = h(
    "section.card",
    { "aria-label": "Decide" },
    answer,
    h(".keys", null, types),
    picker.element,
    h(".keys", null, actions),
    status,
  );
  const element = h(
    ".annotate",
    null,
    stage,
    h("aside.stack", null, panel, h("section.card", { "aria-label": "Progress" }, progress)),
  );

  function draw() {
    const change = deck.busy ? undefined : deck.current;
    if (change !== shown) {
      corrects = false;
      picker.reset(change?.labels);
      if (element.isConnected) scrollTo(0, 0);
      stage.scrollTop = 0;
    }
    const content = change
      ? (change.card ?? change.error)
      : `${deck.ready} ${deck.busy} ${deck.error} ${deck.progress?.skipped}`;
    if (change !== shown || content !== shownCard) {
      fill(stage, change ? changeView(change) : emptyView(deck));
      fill(
        answer,
        answerView(change?.card, who.blind, () => deck.withdraw()),
      );
      if (change?.card?.choice?.labels && !change.labels) picker.reset(change.card.choice.labels);
      for (const each of types) markType(each, change?.card?.prediction);
    }
    [shown, shownCard] = [change, content];
    if (correction) correction.setAttribute("aria-pressed", corrects);
    if (failed && !outbox.failed) notice = ""; // it said that a choice was not saved
    failed = outbox.failed;
    const text =
      notice || (corrects ? "The next label is a correction: it wins in label, notes and search." : lastStep(deck));
    if (status.textContent !== text) status.textContent = text;
    status.classList.toggle("error", Boolean(notice) || outbox.failed);
    fill(
      progress,
      deck.progress && progressView(deck.progress),
      change && deck.error && h("p.error", null, deck.error),
    );
  }

  const isBehind = () => deck.error || !deck.ready || deck.progress?.scored < deck.progress?.total;
  setInterval(() => element.isConnected && !document.hidden && isBehind() && deck.refill(), POLL_MS);
  const enter = ({ id }) => {
    if (id && id !== deck.current?.id) deck.open(id);
    history.replaceState(null, "", "#annotate");
    deck.refill();
    draw();
  };
  return { element, keys, enter, stage };
}

function markType(button, prediction) {
  const share = prediction?.type_probabilities[button.dataset.type] ?? 0;
  button.style.setProperty("--share", share);
  button.lastChild.textContent = share >= 0.02 ? percent(share) : "";
}

function answerView(card, blind, withdraw) {
  if (blind) return [h("h2.caps", null, "Blind mode"), h("p.muted", null, "The model's answer is hidden.")];
  const { prediction, declared, correction, choice } = card ?? {};
  const notes = [
    declared && `The author wrote ${declared}.`,
    correction && `${correction.annotator} corrected it to ${correction.type}.`,
    choice && `You chose ${choice.type ?? `to ${choice.action} it`}.`,
  ].filter(Boolean);
  return [
    h("h2.caps", null, "The model says"),
    prediction &&
      h(
        "p.verdict",
        null,
        chip(prediction.category),
        h("span.figure", null, `${percent(prediction.confidence)} sure`),
        explainLink(card.id, "Why?"),
      ),
    notes.length > 0 && h("p.muted", null, notes.join(" ")),
    correction && h("button.pill", { onclick: withdraw }, "Withdraw the correction"),
  ];
}

function lastStep({ history, undone }) {
  const step = history.at(-1);
  const state = outbox.failed ? "Not saved" : outbox.waiting ? "Saving…" : "Saved";
  if (undone) return `${state}: the choice on ${shortId(undone)} is undone`;
  if (step?.keeps) return `${state}: ${shortId(step.id)} is still ${step.keeps}`;
  if (!step) return outbox.waiting ? state : "Each choice is saved at once.";
  return `${state}: ${shortId(step.id)} ${DONE[step.action] ?? `${step.mode === "correction" ? "corrected to" : "is"} ${step.type}`}`;
}

function progressView({ total, remaining, labelled, skipped, rejected, scored }) {
  return [
    h("p", null, h("strong", null, count(labelled)), " labelled, ", h("strong", null, count(remaining)), " to go"),
    meter(total ? 1 - remaining / total : 0),
    h("p.muted", null, `${count(skipped)} skipped, ${count(rejected)} rejected`),
    scored < total &&
      h("p.muted", null, `The model has read ${count(scored)} of ${count(total)}; the least certain come first.`),
  ];
}

function emptyView(deck) {
  if (deck.busy || !deck.ready) return h(deck.error ? "p.error" : "p.muted", null, deck.error ?? "Loading…");
  const { skipped } = deck.progress;
  return h(
    ".card.empty",
    null,
    h("h1", null, deck.skipped ? "That was the last skipped change" : "Nothing is left to label"),
    skipped > 0 &&
      h("button.primary", { onclick: () => deck.restart(true) }, `Go through the ${count(skipped)} skipped`),
    h("p", null, h("a", { href: "#data" }, "Export the labels")),
  );
}
