// A change's files and hunks. Long diffs appear a part at a time, so that the next change is never kept waiting.

import { h } from "./dom.js";
import { count } from "./format.js";

const FIRST_LINES = 200;
const MORE_LINES = 2000;
const SIDES = { "+": "added", "-": "removed", " ": "same" };

export function diffView(files) {
  if (!files.length) return h("p.muted", null, "This change has no diff.");
  const view = h(".diff");
  const steps = draw(view, files);
  const more = h("button", { onclick: () => advance(MORE_LINES) }, "Show more of the diff");
  function advance(lines) {
    more.remove();
    for (let line = 0; line < lines; line++) if (steps.next().done) return;
    view.append(more);
  }
  advance(FIRST_LINES);
  return view;
}

/** The lines of a search hit: plain, and numbered as they are after the change. */
export function passageView({ path, line, heading, text }) {
  const lines = text.split("\n");
  const rows = lines.map((each) => row(each[0], "", each[0] === "-" ? "" : line++, [["", each.slice(1)]]));
  return h(".file", null, h(".hunk-head", null, `${path}  ${heading}`), rows);
}

export const lineCounts = ({ added, removed }) =>
  h("span.counts", null, h("span.plus", null, `+${count(added)}`), h("span.minus", null, `−${count(removed)}`));

function* draw(view, files) {
  for (const file of files) {
    const path = file.old_path && file.old_path !== file.path ? `${file.old_path} → ${file.path}` : file.path;
    const tags = [file.status !== "modified" && file.status, file.binary && "binary"].filter(Boolean);
    const summary = h(
      "summary",
      null,
      h("code", null, path),
      tags.map((tag) => h("span.tag", null, tag)),
      lineCounts(file),
    );
    const box = view.appendChild(h("details.file", { open: true }, summary));
    for (const hunk of file.hunks) {
      let [before, after] = [hunk.old_start, hunk.new_start];
      box.append(h(".hunk-head", null, `@@ −${before} +${after} @@ ${hunk.heading}`));
      for (const [index, runs] of hunk.lines.entries()) {
        const mark = hunk.marks[index];
        box.append(row(mark, mark === "+" ? "" : before++, mark === "-" ? "" : after++, runs));
        yield;
      }
    }
    if (file.missing) box.append(h(".hunk-head", null, `${count(file.missing)} changed lines are not shown`));
    yield;
  }
}

function row(mark, before, after, runs) {
  const code = h(
    "code",
    null,
    runs.map(([kind, text]) => (kind ? h(`span.${kind}`, null, text) : text)),
  );
  return h(`.line.${SIDES[mark]}`, { "data-before": before, "data-after": after }, h("span.mark", null, mark), code);
}
