// The Export and import view.

import { get, request } from "./api.js";
import { field, form, h, load, select } from "./dom.js";
import { card, count } from "./format.js";

export function data(session, who) {
  const [exporting, exported, imported] = [h("div"), h(".stack", { role: "status" }), h(".stack", { role: "status" })];

  async function download({ annotator }, format) {
    const url = URL.createObjectURL(await (await request("app/export", { annotator, format })).blob());
    const name = `${session.name}-annotations.${format}`;
    h("a", { href: url, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
    return h("p.muted", null, `Downloaded ${name}.`);
  }

  async function upload({ file }) {
    const response = await request(
      "app/import",
      { name: file.name, annotator: who.annotator },
      { method: "POST", body: file },
    );
    const { added, unchanged, outdated, absent } = await response.json();
    enter();
    const why = "older than the annotator's standing choice. Empty a row's time to make it count.";
    return [
      h("p", null, `Imported ${count(added)}; ${count(unchanged)} changed nothing.`),
      outdated > 0 && h("p.error", null, `Left out ${count(outdated)} as ${why}`),
      absent > 0 && h("p.muted", null, `This clone lacks ${count(absent)} of the commits; their rows are kept.`),
    ];
  }

  async function exportForm() {
    const people = Object.entries(await get("app/annotators")).map(([name, n]) => [name, `${name} (${count(n)})`]);
    if (!people.length) return h("p", null, "There are no labels yet.");
    return form(
      ".row",
      (fields, format) => load(exported, () => download(fields, format)),
      field("Annotator", select("annotator", [["", "everyone"], ...people])),
      h("button.primary", { value: "jsonl" }, "JSON Lines"),
      h("button", { value: "csv" }, "CSV"),
    );
  }

  const enter = () => load(exporting, exportForm);
  const file = h("input", { name: "file", type: "file", required: true, accept: ".csv,.tsv,.json,.jsonl" });
  const element = h(
    ".columns",
    null,
    card(
      "Export",
      h(
        "p.muted",
        null,
        "difflore train, learn and evaluate read either format. The CSV is safe to open in a spreadsheet.",
      ),
      exporting,
      exported,
    ),
    card(
      "Import",
      h(
        "p.muted",
        null,
        `An export, or any table with id and type. Rows that name no annotator count as ${who.annotator}'s. If a row is wrong, nothing is imported.`,
      ),
      form(
        ".row",
        (fields) => load(imported, () => upload(fields)),
        field("File", file),
        h("button.primary", null, "Import"),
      ),
      imported,
    ),
  );
  return { element, enter };
}
