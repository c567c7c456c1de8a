// The Agreement view: Cohen's kappa, the confusion table and the disagreements of two annotators.

import { get } from "./api.js";
import { field, fill, h, load, select, table } from "./dom.js";
import { card, count, explainLink, percent, shortId } from "./format.js";

const MODEL = "model";
const MAX_LISTED = 500;

export function agreement(session, who) {
  const element = h(".stack");
  const pair = { first: who.annotator, second: MODEL };

  async function build() {
    const people = Object.entries(await get("app/annotators"));
    if (!people.length)
      return h(
        ".card.empty",
        null,
        h("h1", null, "No labels yet"),
        h("p.muted", null, "Label a few changes, then compare yourself with the model or a colleague."),
      );
    if (!people.some(([name]) => name === pair.first)) pair.first = people[0][0];
    const options = [...people.map(([name, n]) => [name, `${name} (${count(n)})`]), [MODEL, "the model"]];
    const result = h(".stack");
    const compare = () => load(result, async () => report(await get("app/agreement", pair), session));
    const onchange = ({ target }) => ((pair[target.name] = target.value), compare());
    compare();
    return [
      h(
        ".row",
        { onchange },
        field("Compare", select("first", options, pair.first)),
        field("With", select("second", options, pair.second)),
      ),
      result,
    ];
  }

  return { element, enter: () => load(fill(element), build) };
}

function report(result, session) {
  const { first, second, shared, disagreements } = result;
  if (!shared) return h("p.muted", null, "These two have labelled no change in common.");
  const type = (name) => h("span.chip", { "data-category": session.types[name] }, name);
  const row = (each) => [
    h("code", null, shortId(each.id)),
    explainLink(each.id, each.title),
    type(each.first),
    type(each.second),
    h("a", { href: `#annotate?${new URLSearchParams({ id: each.id })}` }, "Relabel"),
  ];
  return [
    h(".columns", null, level("By category", result.category, result), level("By type", result.type, result)),
    card(
      `Disagreements: ${count(disagreements.length)}${disagreements.length > MAX_LISTED ? `, of which the first ${MAX_LISTED}` : ""}`,
      disagreements.length > 0 &&
        h(
          ".scroll",
          null,
          table(["Change", "Title", first, second, "Action"], disagreements.slice(0, MAX_LISTED).map(row)),
        ),
    ),
  ];
}

function level(title, { kappa, observed, confusion }, { first, second, shared }) {
  const isUsed = (name) => Object.keys(confusion).some((other) => confusion[name][other] || confusion[other][name]);
  const names = Object.keys(confusion).filter(isUsed);
  const most = Math.max(...names.flatMap((name) => Object.values(confusion[name])));
  const cell = (a, b) =>
    h(a === b ? "td.agreed" : "td", { style: { "--share": confusion[a][b] / most } }, confusion[a][b] || "·");
  const grid = h(
    "table.confusion",
    null,
    h("caption.muted", null, `Rows: ${first}. Columns: ${second}.`),
    h(
      "tr",
      null,
      h("td"),
      names.map((name) => h("th", { scope: "col" }, name)),
    ),
    names.map((a) =>
      h(
        "tr",
        null,
        h("th", { scope: "row" }, a),
        names.map((b) => cell(a, b)),
      ),
    ),
  );
  const figure = kappa === null ? "κ undefined" : `κ ${kappa.toFixed(2)}`;
  return card(
    title,
    h(
      "p",
      null,
      h("strong.big", { title: "Cohen's kappa" }, figure),
      `${percent(observed)} agreed, of ${count(shared)} shared`,
    ),
    h(".scroll", null, grid),
  );
}
