// The Explain view: what moved a change's label, and where the writer looks as it drafts a subject.

import { get } from "./api.js";
import { form, h, load } from "./dom.js";
import { card, chip, facts, meter, percent, probabilities, shortId } from "./format.js";
import { heatMap } from "./heatmap.js";

const KINDS = { word: "Words", file: "Files", line: "Lines" };
const SHOWN = 5;
const SOURCES = { author: "the author's prefix", correction: "a correction" };

export function explain(session) {
  const [label, map] = [h(".stack"), h(".stack")];
  const placeholder = session.is_history ? "A revision, or main...branch (/)" : "A change's id (/)";
  const input = h("input.grow", { name: "id", required: true, placeholder, "aria-label": "Change to explain" });
  const subject = h("input.grow", {
    name: "subject",
    maxlength: 200,
    placeholder: "Try a subject of your own",
    "aria-label": "Subject",
  });
  let shown = session.is_history ? "HEAD" : "";

  const attend = (fields) => load(map, async () => heatMap(await get("app/attention", { id: shown, ...fields })));
  const draft = card("Where the writer looks", map, form(".row", attend, subject, h("button", null, "Show")));
  const choose = ({ id }) =>
    id.trim() === shown ? enter({}) : (location.hash = `explain?${new URLSearchParams({ id: id.trim() })}`);

  function enter({ id }) {
    input.value = shown = id || shown;
    subject.value = "";
    draft.hidden = !shown;
    if (!shown) return;
    load(label, async () => labelView(await get("app/evidence", { id: shown }), session));
    attend({});
  }

  const element = h(
    ".stack",
    null,
    form(".row", choose, input, h("button.primary", null, "Explain")),
    h(".columns.top", null, label, draft),
  );
  return { element, enter, keys: { "/": () => input.focus() } };
}

function labelView({ label, model }, session) {
  const canOpen = !session.is_history || !label.id.includes("...");
  const most = Math.max(...model.evidence.map((each) => Math.abs(each.weight)));
  const group = ([kind, title]) => {
    const found = model.evidence.filter((each) => each.kind === kind).slice(0, SHOWN);
    return (
      found.length > 0 && [
        h("h3", null, title),
        h(
          "ul.shares.evidence",
          null,
          found.map((each) => evidence(each, most)),
        ),
      ]
    );
  };
  return [
    card(
      label.title || shortId(label.id),
      h(
        ".facts",
        null,
        facts(label),
        canOpen && h("a", { href: `#annotate?${new URLSearchParams({ id: label.id })}` }, "Read the diff and label it"),
      ),
      label.source !== "model" &&
        h("p", null, chip(label.category), ` by ${SOURCES[label.source]}. The model alone says:`),
      probabilities(model.probabilities),
    ),
    card(
      `What moved it to ${model.category}`,
      h(
        "p.muted",
        null,
        model.evidence.length
          ? "Each piece was taken out, and the model asked again."
          : "No single word, file or line moves it.",
      ),
      Object.entries(KINDS).map(group),
    ),
  ];
}

function evidence({ text, line, weight, without, instead }, most) {
  const outcome = `${weight > 0 ? "for" : "against"}: ${percent(without)} without${instead ? `, and ${instead} wins` : ""}`;
  return h(
    weight > 0 ? "li.for" : "li.against",
    null,
    h("code.clip", { title: line ? `${line.path}:${line.number}\n${text}` : text }, line && `${line.sign} `, text),
    h("span.figure", null, outcome),
    meter(Math.abs(weight) / most),
  );
}
