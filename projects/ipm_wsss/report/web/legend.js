// What the colours mean, as far as they occur.

import { swatch, tag } from "cards.js";
import { h } from "dom.js";
import { UNMARKED, run } from "run.js";

const entry = (mark, text) => h("span.tag", {}, mark, text);

export const differenceLegend = () => [
  entry(swatch("#ff3c00"), "IPM added evidence"),
  entry(swatch("#006eff"), "IPM took evidence away"),
];

/** For the layer of that `kind`, given the mask `values` in it and how much of it is `marked`. */
export function legend(kind, { values, marked }) {
  if (kind === "difference") return differenceLegend();
  const pale = kind === "truth" ? "not scored" : "unsure";
  return [
    values.filter((value) => value > 0 && value < run.classes.length).map(tag),
    run.hasBackground && values.includes(0) && entry(swatch("#444"), "background (dimmed)"),
    values.includes(UNMARKED) && entry(swatch(run.unsureColour), pale),
    marked === "some" && entry(h("i.swatch.striped"), "your marks"),
  ];
}
