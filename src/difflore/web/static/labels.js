// Picking the repository's own labels for the change on screen.

import { fill, form, h } from "./dom.js";

export class LabelPicker {
  /** Null until the annotator touches them: "not judged" differs from "none". */
  #chosen = null;
  #chips = h(".row.chips");
  input = h("input.grow", {
    name: "label",
    maxlength: 100,
    placeholder: "Add a label (L)",
    "aria-label": "Add a repository label",
  });
  element = form(".stack", () => this.#addTyped(), this.#chips, this.input);

  constructor(known) {
    this.known = new Set(known);
    this.reset(null);
  }

  reset(labels) {
    this.#chosen = labels ? new Set(labels) : null;
    this.input.value = "";
    this.#draw();
  }

  /** The chosen labels, with one that was typed but not yet entered. */
  take() {
    this.#addTyped();
    return this.#chosen && [...this.#chosen];
  }

  #addTyped() {
    const label = this.input.value.replace(/\s+/g, " ").trim();
    this.input.value = "";
    this.input.blur();
    if (!label) return;
    this.known.add(label);
    (this.#chosen ??= new Set()).add(label);
    this.#draw();
  }

  #draw() {
    const chip = (label) => {
      const onclick = ({ target }) => {
        if (!(this.#chosen ??= new Set()).delete(label)) this.#chosen.add(label);
        target.setAttribute("aria-pressed", this.#chosen.has(label));
      };
      return h(
        "button.pill",
        { type: "button", "aria-pressed": String(this.#chosen?.has(label) ?? false), onclick },
        label,
      );
    };
    fill(this.#chips, [...this.known].map(chip)).hidden = !this.known.size;
  }
}
