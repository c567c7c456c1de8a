// Small pieces that several views show alike.

import { h } from "./dom.js";

export const count = (n) => n.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const shortId = (id) => id.replace(/\b([0-9a-f]{8})[0-9a-f]{32,56}\b/g, "$1");
export const chip = (category) => h("span.chip", { "data-category": category }, category);
export const meter = (share) => h("span.meter", { style: { "--share": share }, "aria-hidden": "true" });
export const card = (title, ...children) => h("section.card", null, h("h2", null, title), children);

export function facts({ id, number, author, date }) {
  const parts = [number && `#${number}`, author?.split(" <")[0], date?.slice(0, 10)].filter(Boolean);
  return h(
    "p.facts",
    null,
    h("code", null, shortId(id)),
    parts.map((part) => h("span", null, part)),
  );
}

export function explainLink(id, text) {
  return h("a", { href: `#explain?${new URLSearchParams({ id })}` }, text || "(no title)");
}

export function probabilities(byCategory) {
  const row = ([name, share]) =>
    h("li", { "data-category": name }, h("span", null, name), h("span.figure", null, percent(share)), meter(share));
  return h("ul.shares", null, Object.entries(byCategory).map(row));
}
