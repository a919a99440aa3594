// The third tab: times, scores and losses, and some images stage by stage.

import { picture, tag, tags } from "cards.js";
import { h, table } from "dom.js";
import { differenceLegend } from "legend.js";
import { run, source } from "run.js";
import { fixed, number } from "words.js";

export function stages() {
  const scored = run.stages.filter((stage) => stage.IoU);
  return [times(scored.length > 0), scored.length > 0 && scores(scored), compared()];
}

function times(scored) {
  const columns = scored ? 4 : 2;
  const headings = ["Stage", "Seconds", "mIoU", "Images scored"].slice(0, columns);
  const rows = run.stages.map(({ name, seconds, mIoU, images }) =>
    [name, fixed(seconds, 0), fixed(mIoU), images ? number(images) : "–"].slice(0, columns),
  );
  const curves = run.stages.filter((stage) => stage.curve).map(curve);
  return h(
    "section",
    {},
    h("h2", {}, "Stages"),
    h("p.muted", {}, `Recipe ${run.recipe}, schedule ${run.schedule}.`),
    h("div.beside", {}, table(headings, rows), curves),
  );
}

function curve({ name, curve: { points, steps, first, last } }) {
  const box = { viewBox: "0 -3 100 103", preserveAspectRatio: "none" };
  const course = `: loss ${first.toPrecision(3)} to ${last.toPrecision(3)} in ${steps} steps`;
  return h(
    "figure.curve",
    {},
    h("svg", { ...box, role: "img", "aria-label": `Loss of ${name}` }, h("polyline", { points })),
    h("figcaption", {}, h("b", {}, name), course),
  );
}

function scores(scored) {
  const values = [...run.classes.keys()].slice(run.hasBackground ? 0 : 1);
  const rows = values.map((value) => [
    tag(value),
    String(value),
    ...scored.map((stage) => fixed(stage.IoU[run.classes[value].name])),
  ]);
  const headings = ["Class", "Mask value", ...scored.map((stage) => stage.name)];
  return h("section", {}, h("h2", {}, "IoU by class"), table(headings, rows));
}

function compared() {
  const strip = (image) =>
    h(
      "div.strip",
      {},
      h("div.chips", {}, h("b", {}, image.name), tags(image)),
      h(
        "div.grid",
        {},
        [null, ...source.layers(image)].map((layer) =>
          h(
            "figure",
            {},
            picture(image, { tab: "stages", layer }, layer),
            h("figcaption", {}, layer ?? "photo"),
          ),
        ),
      ),
    );
  const withIpm = run.layers.some((layer) => layer.kind === "difference");
  return h(
    "section",
    {},
    h("h2", {}, "Stage by stage"),
    h("p.muted", {}, "Taken evenly from confident to doubtful."),
    withIpm && h("div.chips", {}, differenceLegend()),
    run.compared.map((key) => strip(run.byKey.get(key))),
  );
}
