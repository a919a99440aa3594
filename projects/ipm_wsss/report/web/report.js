// Starts report.html, whose pictures are all within the file.

import { start } from "app.js";
import { h } from "dom.js";
import { content, load, run, source } from "run.js";
import { counted, number } from "words.js";

const { overview, pictures } = content;

load(overview);
Object.assign(source, {
  zooms: false,
  pictured: ({ key }) => key in pictures,
  layers: ({ key }) => Object.keys(pictures[key].layers),
  about: ({ key }, layer) => ({ ...pictures[key], ...pictures[key].layers[layer] }),
  photo: ({ key }) => pictures[key].photo,
  layer: ({ key }, name) => pictures[key].layers[name].url,
});
const pictured = number(Object.keys(pictures).length);
start(
  h(
    "span.muted.corner",
    {},
    `Read-only · pictures ${pictured} of ${counted(run.images.length, "image")}`,
  ),
);
