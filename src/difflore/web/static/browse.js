// The Browse view: search, the mix of categories over time, and the next release's notes.

import { get } from "./api.js";
import { passageView } from "./diff.js";
import { form, h, load, select } from "./dom.js";
import { card, count, explainLink, facts, percent, shortId } from "./format.js";
import { mixView } from "./mix.js";

const POLL_MS = 3000;

export function browse(session) {
  const [hits, mix, notes] = [h(".stack", { "aria-live": "polite" }), h(".stack"), h(".stack")];
  const placeholder = session.is_history ? "What did the change do? (/)" : "Words of a title (/)";
  const input = h("input.grow", { name: "q", type: "search", required: true, placeholder, "aria-label": "Search" });
  const categories = select("category", [["", "any category"], ...new Set(Object.values(session.types))]);
  categories.setAttribute("aria-label", "Category");
  const find = (query) => async () => hitsView(await get(session.is_history ? "search" : "app/titles", query));
  const waiting = "Searching… The first search of a repository builds its index.";
  const search = form(
    ".row",
    (query) => load(hits, find(query), waiting),
    input,
    session.is_history && categories,
    h("button.primary", null, "Search"),
  );
  const element = h(
    ".browse",
    null,
    h(".stack", null, card("Search", search, hits), card("Categories over time", mix)),
    session.is_history && card("Next release", notes),
  );
  let timer = null;

  async function drawMix() {
    clearTimeout(timer);
    const found = await get("app/mix");
    if (found.unread) timer = setTimeout(() => element.isConnected && load(mix, drawMix, null), POLL_MS);
    return mixView(found);
  }

  function enter() {
    load(mix, drawMix);
    if (session.is_history) load(notes, async () => notesView(await get("app/notes")));
  }

  return { element, enter, keys: { "/": () => input.focus() } };
}

function hitsView(hits) {
  if (!hits.length) return h("p.muted", null, "No change matches.");
  const passage = (hunk, open) =>
    h("details", { open }, h("summary.muted", null, `${hunk.path}:${hunk.line}`), passageView(hunk));
  return hits.map((hit, place) =>
    h(
      ".hit",
      null,
      h("strong", null, explainLink(hit.id, hit.title)),
      facts(hit),
      hit.hunk && passage(hit.hunk, !place),
    ),
  );
}

function notesView(release) {
  if (!release) return h("p.muted", null, "Nothing is unreleased.");
  const entry = (each) =>
    h(
      "li",
      null,
      each.scope && h("strong", null, `${each.scope}: `),
      `${each.title} `,
      explainLink(each.id, each.number ? `#${each.number}` : shortId(each.id)),
      each.maybe && [" ", h("span.tag", null, `${percent(each.confidence)} sure`)],
    );
  const since = `${release.previous ? `since ${release.previous}` : "the first release"}; ${count(release.omitted)} omitted`;
  return [
    h("p", null, h("strong.big", null, release.version ?? "Unreleased"), h("span.muted", null, since)),
    h("details", null, h("summary.muted", null, "As Markdown"), h("pre.prose", { tabindex: 0 }, release.markdown)),
    release.sections.map(([title, entries]) => [h("h3", null, title), h("ul.entries", null, entries.map(entry))]),
  ];
}
