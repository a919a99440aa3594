// Starts a review, whose server has every picture at any size.

import { ask } from "api.js";
import { start } from "app.js";
import { learnControl } from "learn.js";
import { follow, live, takeEdits } from "live.js";
import { content, load, run, source } from "run.js";
import { addToolbox } from "toolbox.js";

function address(image, what, { box = [], ...others }) {
  const query = new URLSearchParams({ ...others, results: live.status.results });
  for (const edge of box) query.append("box", edge);
  return `images/${image.key}/${what}?${query}`;
}

load(content.overview);
Object.assign(source, {
  zooms: true,
  pictured: () => true,
  layers: ({ hasTruth }) =>
    run.layers.filter(({ kind }) => hasTruth || kind !== "truth").map(({ name }) => name),
  about: (image, name) => ask(address(image, "about", { name })),
  photo: (image, view) => address(image, "photo", view),
  layer: (image, name, view) =>
    address(image, "layer", { ...view, name, marks: image.marks ?? "" }),
});
takeEdits(content.edits, false);
addToolbox();
start(learnControl);
follow();
