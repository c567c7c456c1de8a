// Choices on their way to the server: one at a time, in the order in which they were made, and never dropped in silence.

import { fill, h } from "./dom.js";

const RETRY_MS = 1500;
const jobs = [];
let timer = null;

export const outbox = {
  failed: false,
  onchange: () => {},
  get waiting() {
    return jobs.length;
  },
  /** `send(again)` makes the request; `again` says that an earlier try may have arrived. */
  add(send) {
    if (jobs.push({ send, again: false }) === 1) drain();
  },
};

async function drain() {
  clearTimeout(timer);
  timer = null;
  while (jobs.length) {
    try {
      await jobs[0].send(jobs[0].again);
    } catch (error) {
      return fail(error);
    }
    jobs.shift();
    outbox.failed = false;
    fill(document.getElementById("alert"));
    outbox.onchange();
  }
}

function fail(error) {
  jobs[0].again = outbox.failed = true;
  const passing = !(error.status < 500);
  const waiting = `${jobs.length} ${jobs.length === 1 ? "choice is" : "choices are"} waiting`;
  const text = `Not saved: ${error.message}. ${waiting}${passing ? "; trying again…" : "."}`;
  const alert = document.getElementById("alert");
  if (alert.firstChild?.textContent !== text)
    fill(alert, text, h("button", { onclick: discard }, "Discard and reload"));
  if (passing) timer = setTimeout(drain, RETRY_MS);
  outbox.onchange();
}

function discard() {
  jobs.length = 0;
  location.reload();
}

addEventListener("beforeunload", (event) => jobs.length && event.preventDefault());
