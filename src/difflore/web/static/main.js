// Start-up, the tabs, and the keys that work everywhere.

import { agreement } from "./agreement.js";
import { annotate } from "./annotate.js";
import { get } from "./api.js";
import { browse } from "./browse.js";
import { data } from "./data.js";
import { askAnnotator, showKeys } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { explain } from "./explain.js";

// A view is `make(session, who)`, which returns `{element, enter(query), keys, stage}`. Blind mode has only those marked.
const VIEWS = {
  annotate: { title: "Annotate", key: "n", make: annotate, blind: true },
  agreement: { title: "Agreement", key: "g", make: agreement },
  explain: { title: "Explain", key: "e", make: explain },
  browse: { title: "Browse", key: "b", make: browse },
  data: { title: "Export and import", key: "d", make: data, blind: true },
};
const HELP = [
  ["1 … 0", "Label with that type"],
  ["A", "Agree with the model's type"],
  ["C", "Make the next label a correction"],
  ["L", "Add a repository label"],
  ["S", "Skip: not now"],
  ["X", "Reject: not fit to be labelled"],
  ["U", "Undo"],
  ["J, K", "Scroll down, up"],
  ...Object.values(VIEWS).map(({ key, title }) => [key.toUpperCase(), `Go to ${title}`]),
  ["Esc", "Leave a field"],
];

const byId = (id) => document.getElementById(id);
const made = {};
const everywhere = { "?": () => showKeys(HELP), j: () => scroll(160), k: () => scroll(-160) };
let active = null;

/** In a narrow window, a view's `stage` scrolls by itself. */
function scroll(by) {
  const stage = active?.stage;
  (stage?.scrollHeight > stage?.clientHeight ? stage : window).scrollBy(0, by);
}

function show(views, session, who) {
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(views, wanted) ? wanted : "annotate";
  const tab = ([each, { title }]) => h("a", { href: `#${each}`, "aria-current": each === name && "page" }, title);
  fill(byId("tabs"), Object.entries(views).map(tab));
  document.title = `${views[name].title} · ${session.name} · difflore`;
  active = made[name] ??= views[name].make(session, who);
  const heading = name !== "annotate" && h("h1.unseen", null, views[name].title); // there, the change's title is
  fill(byId("view"), heading, active.element).focus({ preventScroll: true });
  active.enter(Object.fromEntries(new URLSearchParams(query)));
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, textarea, select")) return event.key === "Escape" && event.target.blur();
  // The row of digits labels on every layout, also where its keys need Shift to type one.
  const digit = active?.keys && event.key !== "?" && /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit && digit in active.keys ? digit : event.key.toLowerCase();
  const act = active?.keys?.[key] ?? everywhere[key];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(key)) act(); // a key held down would label changes that nobody saw
}

function setTheme(theme) {
  if (theme) localStorage.setItem("theme", (document.documentElement.dataset.theme = theme));
}

async function identify(who) {
  const chosen = await askAnnotator(who);
  if (chosen) localStorage.setItem("who", JSON.stringify(chosen));
  return chosen;
}

async function start() {
  const session = await get("app/session");
  byId("source").textContent = session.name;
  let who = JSON.parse(localStorage.getItem("who"));
  while (!who) who = await identify({ annotator: session.user, blind: false });
  // A reload leaves nothing of the last annotator, or of the model's answers, in the page.
  byId("who").onclick = async () => (await identify(who)) && location.reload();
  fill(byId("who"), who.annotator, who.blind && " (blind)").hidden = false;
  const views = Object.fromEntries(Object.entries(VIEWS).filter(([, view]) => view.blind || !who.blind));
  for (const [name, { key }] of Object.entries(views)) everywhere[key] = () => (location.hash = name);
  addEventListener("hashchange", () => show(views, session, who));
  show(views, session, who);
}

setTheme(localStorage.getItem("theme"));
byId("theme").onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark");
};
byId("help").onclick = everywhere["?"];
addEventListener("keydown", onKey);
start().catch((error) =>
  fill(
    byId("view"),
    h(".card.empty", null, h("h1", null, "There is nothing to review"), h("p.error", null, error.message)),
  ),
);
