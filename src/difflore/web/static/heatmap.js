// The writer's attention: a column for each word of the subject, and a row for each word that it read of the diff.

import { fill, h } from "./dom.js";
import { percent } from "./format.js";

const STRONGEST = 20;

export function heatMap({ subject, words, source, weights }) {
  if (!source.length) return h("p.muted", null, "This change has no diff to draft from.");
  const rows = source.map((word, place) => ({ word, shares: weights.map((row) => row[place]) }));
  const peak = (row) => Math.max(...row.shares);
  const most = Math.max(...rows.map(peak));
  const strongest = new Set(rows.toSorted((a, b) => peak(b) - peak(a)).slice(0, STRONGEST));

  function draw({ word, shares }) {
    const cell = (share, column) => {
      const text = `${percent(share)} of the attention for "${words[column]}"`;
      return h("td", { title: text, "aria-label": percent(share), style: { "--share": Math.sqrt(share / most) } });
    };
    const place = word.path && `${word.path.split("/").at(-1)}${word.line ? `:${word.line.number}` : ""}`;
    const origin = h(
      "td.origin.clip",
      { title: [word.path, word.line?.text.trim()].filter(Boolean).join("\n") },
      place,
    );
    return h("tr", null, h("th.clip", { scope: "row", title: word.text }, word.text), shares.map(cell), origin);
  }

  const body = h("tbody", null, rows.filter((row) => strongest.has(row)).map(draw));
  const head = h(
    "tr",
    null,
    h("td"),
    words.map((word) => h("th", { scope: "col" }, h("span.clip", null, word))),
    h("td"),
  );
  const onclick = ({ target }) => (fill(body, rows.map(draw)), target.remove());
  return [
    h("p", null, h("code.subject", null, subject)),
    h(".scroll", null, h("table.heat", null, h("thead", null, head), body)),
    h("p.muted", null, "Columns are the subject's words, and rows the words that the writer reads about the diff."),
    rows.length > STRONGEST && h("button", { onclick }, `Show all ${rows.length} rows`),
  ];
}
