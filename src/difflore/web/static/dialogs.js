// Modal questions. The browser keeps the focus inside a dialog, and Escape closes it.

import { field, form, h, table } from "./dom.js";

/** Resolve to the form's fields, or to null if it is dismissed. */
function ask(title, action, ...children) {
  return new Promise((resolve) => {
    const finish = (fields) => {
      dialog.close();
      dialog.remove();
      resolve(fields);
    };
    const content = form(".stack", finish, h("h2", null, title), children, h("button.primary", null, action));
    const dialog = h("dialog", { "aria-label": title, onclose: () => finish(null) }, content);
    document.body.append(dialog);
    dialog.showModal();
  });
}

export async function askToken(wasWrong) {
  const input = h("input", {
    name: "token",
    type: "password",
    autocomplete: "off",
    required: true,
    pattern: " *[!-~]+ *",
  });
  const note = wasWrong
    ? h("p.error", null, "That token is wrong.")
    : h("p", null, "It is the server's DIFFLORE_TOKEN.");
  const fields = await ask("This server needs a token", "Continue", note, field("Token", input));
  return fields ? fields.token.trim() : askToken(wasWrong);
}

export async function askAnnotator({ annotator, blind }) {
  const name = h("input", { name: "annotator", value: annotator, required: true, maxlength: 80, pattern: ".*\\S.*" });
  const fields = await ask(
    "Who is annotating?",
    "Start",
    field("Name", name),
    h("label.check", null, h("input", { type: "checkbox", name: "blind", checked: blind }), "Blind mode"),
    h("p.muted", null, "In blind mode the model's answers never reach this page, and your labels change no results."),
  );
  return fields && { annotator: fields.annotator.trim(), blind: "blind" in fields };
}

export function showKeys(rows) {
  return ask(
    "Keyboard shortcuts",
    "Close",
    table(
      ["Key", "Action"],
      rows.map(([key, job]) => [h("kbd", null, key), job]),
    ),
  );
}
