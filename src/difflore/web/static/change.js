// One change as an annotator reads it: title, body, commits and diff.

import { diffView } from "./diff.js";
import { h } from "./dom.js";
import { count, facts } from "./format.js";

const OPEN_COMMITS = 5;

export function changeView({ id, title, card, error }) {
  const head = h("header.card", null, h("h1", null, title || (card ? "(no title)" : "…")), facts(card ?? { id }));
  if (!card)
    return h("article.stack", { "data-id": id }, head, h(error ? "p.error" : "p.muted", null, error ?? "Loading…"));
  if (card.body) head.append(h("pre.prose", { tabindex: 0, "aria-label": "Description" }, card.body));
  if (card.commits.length) head.append(commits(card.commits));
  head.append(...card.incomplete.map((gap) => h("p.error", null, gap)));
  return h("article.stack", { "data-id": id, "data-loaded": true }, head, diffView(card.files));
}

function commits(messages) {
  const item = (message) => {
    const [subject, ...rest] = message.split("\n");
    return h("li", null, subject, rest.join("").trim() && h("pre.prose.muted", null, rest.join("\n").trim()));
  };
  const summary = h("summary.muted", null, `${count(messages.length)} ${messages.length === 1 ? "commit" : "commits"}`);
  return h("details.commits", { open: messages.length <= OPEN_COMMITS }, summary, h("ol", null, messages.map(item)));
}
