// Stacked bars of the categories in each period, with the same numbers as a table.

import { h, table } from "./dom.js";
import { chip, count, percent } from "./format.js";

const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);

export function mixView({ unit, periods, totals, unread }) {
  const entries = Object.entries(periods);
  const legend = Object.entries(totals).map(([name, n]) =>
    h("span", null, chip(name), ` ${count(n)} `, h("span.figure", null, `(${percent(n / (sum(totals) || 1))})`)),
  );
  return [
    h("p.facts", null, legend),
    entries.length > 0 ? chart(entries, unit) : h("p.muted", null, "These changes have no dates."),
    unread > 0 && h("p.muted", null, `The model has yet to read ${count(unread)} changes.`),
  ];
}

function chart(entries, unit) {
  const most = Math.max(...entries.map(([, counts]) => sum(counts)));
  const bar = ([period, counts]) =>
    h(
      ".column",
      { title: [period, ...Object.entries(counts).map(([name, n]) => `${name}: ${n}`)].join("\n") },
      Object.entries(counts).map(([name, n]) => h("span", { "data-category": name, style: { "--share": n / most } })),
    );
  const rows = entries.map(([period, counts]) => [period, ...Object.values(counts).map(count)]);
  return [
    h(".chart", { role: "img", "aria-label": `Changes each ${unit}, by category` }, entries.map(bar)),
    h(
      "p.axis",
      null,
      h("span", null, entries[0][0]),
      h("span", null, `by ${unit}, at most ${count(most)}`),
      h("span", null, entries.at(-1)[0]),
    ),
    h("details", null, h("summary.muted", null, "As a table"), table([unit, ...Object.keys(entries[0][1])], rows)),
  ];
}
