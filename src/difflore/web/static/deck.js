// The changes that an annotator works through. Each step happens at once, on the change that is on screen,
// and the server hears of it through the outbox; so a key pressed early cannot land on another change.

import { get, post } from "./api.js";
import { outbox } from "./outbox.js";

const PREFETCHED = 3;
const LOW = 30;
const COUNTS = { label: "labelled", skip: "skipped", reject: "rejected" };

export class Deck {
  /** Each is `{id, title}`, and gains its `card` or an `error`. The first is on screen. */
  changes = [];
  history = [];
  /** The id of the change whose choice was just taken back. */
  undone = null;
  progress = null;
  error = null;
  ready = false;
  skipped = false;
  #decided = new Set();
  #steps = 0;
  #asking = false;
  #fetching = false;
  busy = false;

  constructor({ annotator, blind }, onchange) {
    Object.assign(this, { annotator, blind, onchange });
    outbox.onchange = () => {
      if (!outbox.waiting) this.refill();
      onchange();
    };
  }

  get current() {
    return this.changes[0];
  }

  /** Put a change on screen ahead of the others. */
  open(id, change = { id, title: "" }) {
    this.changes = [change, ...this.changes.filter((each) => each.id !== id)];
    this.#moved();
  }

  /** Start again, on the undecided changes or on those that were skipped. */
  restart(skipped) {
    Object.assign(this, { skipped, changes: [], ready: false });
    this.#decided.clear();
    this.#moved();
  }

  choose(action, type = null, labels = null, corrects = false) {
    const change = this.changes.shift();
    const { id } = change;
    change.labels = labels; // for an undo
    this.ready &&= this.changes.length > 0; // more may be on their way
    const mode = this.blind ? "blind" : corrects ? "correction" : "annotation";
    const keeps = action === "skip" && change.card?.choice?.type; // passing over a label must not erase it
    const step = keeps ? { id, change, keeps } : { id, change, action, type, mode };
    this.history.push(step);
    this.undone = null;
    this.#decided.add(id);
    if (keeps) return this.#moved();
    this.#count(action, 1);
    outbox.add(async (again) => {
      const choice = { id, annotator: this.annotator, action, type, labels, mode, again };
      step.time = (await post("app/choose", choice)).time;
    });
    this.#moved();
  }

  /** Resolve to whether there was a choice to take back. */
  async undo() {
    const step = this.history.pop();
    if (step && !step.keeps) {
      outbox.add(() => post("app/undo", { annotator: this.annotator, time: step.time }));
      this.#count(step.action, -1);
    }
    const undone = step ?? (await this.#undoEarlier());
    if (!undone) return false;
    this.undone = undone.id;
    this.#decided.delete(undone.id);
    this.open(undone.id, undone.change); // as it was: a card fetched now could still show the choice
    return true;
  }

  withdraw() {
    const { id, title, card } = this.current;
    outbox.add(async () => {
      await post("app/withdraw", { id: card.correction.id }); // a pull request's may be on its only commit
      if (this.current?.id === id) this.open(id, { id, title });
    });
  }

  /** Only the server knows a choice from before this page loaded. Until it answers, no change is on screen. */
  async #undoEarlier() {
    this.busy = true;
    this.onchange();
    try {
      return await new Promise((resolve, reject) => {
        outbox.add(() => post("app/undo", { annotator: this.annotator }).then(resolve, reject));
      });
    } finally {
      this.busy = false;
      this.onchange();
    }
  }

  /** Ask for the order again, which changes as the model reads more. What is on screen or prefetched stays. */
  async refill() {
    if (this.#asking) return;
    this.#asking = true;
    const [steps, settled, skipped] = [this.#steps, !outbox.waiting, this.skipped];
    try {
      const answer = await get("app/upcoming", { annotator: this.annotator, skipped });
      if (skipped === this.skipped) {
        const kept = this.changes.slice(0, 1 + PREFETCHED);
        const isNew = ([id]) => !this.#decided.has(id) && !kept.some((change) => change.id === id);
        this.changes = [...kept, ...answer.changes.filter(isNew).map(([id, title]) => ({ id, title }))];
        if (!this.progress || (settled && steps === this.#steps)) this.progress = answer.progress;
        this.ready = settled || this.changes.length > 0;
        this.error = answer.error;
      }
    } catch (error) {
      this.error = error.message;
    }
    this.#asking = false;
    if ((steps !== this.#steps || !settled) && !outbox.waiting) this.refill();
    this.#prefetch();
    this.onchange();
  }

  #count(action, by) {
    if (!this.progress) return;
    this.progress[COUNTS[action]] += by;
    this.progress[this.skipped ? "skipped" : "remaining"] -= by;
  }

  #moved() {
    this.#steps++;
    if (this.changes.length < LOW) this.refill();
    this.#prefetch();
    this.onchange();
  }

  /** One card at a time, nearest first, so that saves never wait behind changes that were passed over. */
  async #prefetch() {
    if (this.#fetching) return;
    this.#fetching = true;
    const { annotator, blind } = this;
    for (const tried = new Set(); ;) {
      const change = this.changes.slice(0, 1 + PREFETCHED).find((each) => !each.card && !tried.has(each));
      if (!change) break;
      tried.add(change);
      try {
        const { card, files } = await get("app/card", { id: change.id, annotator, blind });
        change.card = { ...card, ...card.change, files };
        change.title = change.card.title;
      } catch (error) {
        change.error = error.message;
      }
      if (change === this.current) this.onchange();
    }
    this.#fetching = false;
  }
}
