// The words that the page uses, as far as this run gives it cause to.

import { h } from "dom.js";
import { run } from "run.js";

export function terms() {
  const judged = run.standings.some((row) => row.verdict);
  const scored = run.stages.some((stage) => stage.IoU);
  const heldOut =
    run.stages.some(({ name }) => name === "validation") ||
    run.standings.some((row) => row.held_out);
  const entries = [
    ["Mask", "The class of every pixel of an image. The run makes it from the image's tags."],
    ["Seeds", "Coarse maps of where each tag is, from which the masks are refined."],
    run.layers.some(({ name }) => name === "drafts") && [
      "Drafts",
      "First masks, from which the run learns to draw the final ones.",
    ],
    ["Segmenter", "The network that learns from the masks, to label new images without tags."],
    [
      "Confidence",
      "The run's own estimate, from 0 to 1, of how right a mask is. It uses no true mask, and " +
        "serves to put the masks in order. It is not a probability.",
    ],
    ["Suspect", "An image that the run has a reason to doubt. The reason stands beside it."],
    judged && [
      "Trusted, unsure, failed",
      "The run's judgement of a whole class. It uses no true mask.",
    ],
    scored && [
      "IoU and mIoU",
      "IoU is the area that a class shares with its true masks, divided by the area that either " +
        "covers, from 0 to 100. mIoU is its mean over the classes" +
        (run.hasBackground ? " and the background." : "."),
    ],
    heldOut && ["Held out", "Images that the segmenter did not learn from."],
    run.layers.some((layer) => layer.kind === "difference") && [
      "IPM's difference",
      "Where IPM changed the evidence for the tagged classes.",
    ],
  ];
  const rows = entries
    .filter(Boolean)
    .map(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]);
  return h("section", {}, h("h2", {}, "Terms"), h("dl.terms", {}, rows));
}
