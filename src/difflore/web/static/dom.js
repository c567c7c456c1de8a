// Making elements. Children are nodes or text, never markup, so a title or a diff cannot become part of the page.

/** `h("a.link", {href, onclick, style: {"--share": 1}}, ...children)`. Null and false children are left out. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (key === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

/** A character that reorders text could make a diff read as other code, so it is shown and not obeyed. */
const inOrder = (child) =>
  typeof child === "string" ? child.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd") : child;

export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
  element.replaceChildren(...shown.map(inOrder));
  return element;
}

/** A form that hands its fields to `submit`, and stays on the page. */
export function form(name, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)), event.submitter?.value);
  };
  return h(`form${name}`, { onsubmit }, children);
}

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export function select(name, options, chosen) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h(
    "select",
    { name },
    options.map((each) => option(Array.isArray(each) ? each : [each, each])),
  );
}

export function table(header, rows) {
  const head = h(
    "thead",
    null,
    h(
      "tr",
      null,
      header.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  return h(
    "table",
    null,
    head,
    h(
      "tbody",
      null,
      rows.map((row) =>
        h(
          "tr",
          null,
          row.map((cell) => h("td", null, cell)),
        ),
      ),
    ),
  );
}

/** Fill an element with what `make` resolves to, or with its error. Only the latest call counts. */
export async function load(element, make, waiting = "Loading…") {
  const call = (element.call = Symbol());
  element.setAttribute("aria-busy", "true");
  const slow = setTimeout(() => waiting && element.call === call && fill(element, h("p.muted", null, waiting)), 150);
  const content = await make().catch((error) => h("p.error", { role: "alert" }, error.message));
  clearTimeout(slow);
  if (element.call !== call) return;
  fill(element, content).removeAttribute("aria-busy");
}
