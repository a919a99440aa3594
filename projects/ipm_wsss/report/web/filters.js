// Which images to list, and in what order.

import { h } from "dom.js";
import { adjust } from "place.js";
import { run } from "run.js";

const SHOWN = {
  "": ["All images", () => true],
  suspect: ["Suspects", (image) => image.reasons.length > 0],
  first: ["To correct first", (image) => run.correctFirst.includes(image.key)],
  untagged: ["Without tags", (image) => image.tags.length === 0],
  edited: ["Corrected or mended", (image) => image.corrected || image.mended],
  unedited: ["Not yet corrected", (image) => !image.corrected],
};
const names = new Intl.Collator(undefined, { numeric: true });
const ORDERS = {
  "": ["Most suspect first", (images) => images],
  confident: ["Most confident first", (images) => images.sort((a, b) => trust(b) - trust(a))],
  name: ["By name", (images) => images.sort((a, b) => names.compare(a.name, b.name))],
};

const trust = (image) => image.confidence ?? -1;
const folded = (text) => text.normalize().toLowerCase();
const entry = (options, key) => options[Object.hasOwn(options, key) ? key : ""];

export function matching(where) {
  const [wanted, value] = [folded(where.find ?? ""), Number(where.class)];
  const [, shown] = entry(SHOWN, where.show);
  const found = (image) => [image.name, ...image.reasons].some((t) => folded(t).includes(wanted));
  const fits = (image) => (!value || image.tags.includes(value)) && (!wanted || found(image));
  return entry(ORDERS, where.order)[1](run.images.filter((image) => shown(image) && fits(image)));
}

export function filterBar(where) {
  const choice = (name, label, options) =>
    h(
      "select",
      { "aria-label": label, onchange: ({ target }) => adjust({ [name]: target.value }) },
      options.map(([value, text]) =>
        h("option", { value, selected: where[name] === `${value}` }, text),
      ),
    );
  const labels = (options) => Object.entries(options).map(([value, [text]]) => [value, text]);
  const classes = run.classes.map(({ name }, value) => [value, name]).slice(1);
  const label = "Find a name or a reason";
  return h(
    "div.filters",
    {},
    h("input", {
      ...{ type: "search", value: where.find, placeholder: "Name or reason", "aria-label": label },
      oninput: ({ target }) => adjust({ find: target.value }),
    }),
    choice("class", "Class", [["", "All classes"], ...classes]),
    choice("show", "Show", labels(SHOWN)),
    choice("order", "Order", labels(ORDERS)),
  );
}
