// The first tab: the verdict, the classes from the weakest on, and the most suspect masks.

import { card, picture, tag } from "cards.js";
import { h } from "dom.js";
import { link } from "place.js";
import { run, source } from "run.js";
import { terms } from "terms.js";
import { counted, fixed, number } from "words.js";

const SUSPECTS = 6;
const EXAMPLES = 4;
const FIRST_CLASSES = 6;

export function summary() {
  return [verdict(), classes(), suspects(), worthCorrecting(), terms()];
}

function verdict() {
  const { tone, headline, lines } = run.verdict;
  const facts = [
    counted(run.images.length, "image"),
    counted(run.standings.length, "class", "classes"),
  ];
  return h(
    `section.verdict.${tone}`,
    {},
    h("p.muted", {}, [...facts, `recipe ${run.recipe}`].join(" · ")),
    h("h2", {}, headline),
    lines.map((line) => h("p", {}, line)),
    run.notes.map((note) => h("p.note", {}, h("b", {}, "Note: "), note)),
  );
}

function classes() {
  const members = run.classes.map(() => []);
  for (const image of run.images) for (const value of image.tags) members[value].push(image);
  const rows = run.standings.map((row) => classRow(row, members[row.value]));
  const rest = rows.length > FIRST_CLASSES + 2 ? rows.splice(FIRST_CLASSES) : [];
  return h(
    "section",
    {},
    h("h2", {}, "Classes, the weakest first"),
    h("p.muted", {}, "The pictures of a class go evenly from doubtful to confident."),
    rows,
    rest.length > 0 && h("details.more", {}, h("summary", {}, `${rest.length} more classes`), rest),
  );
}

function classRow(row, images) {
  const where = { tab: "images", class: row.value };
  const examples = spread(images.filter(source.pictured), EXAMPLES);
  const about = h(
    "div",
    {},
    h(
      "h3",
      {},
      h("a", { href: link(where) }, tag(row.value)),
      row.verdict && h(`span.badge.${row.verdict}`, {}, row.verdict),
      h("span.muted", {}, counted(images.length, "image")),
    ),
    row.iou != null && meter("IoU", row.iou / 100, fixed(row.iou)),
    row.confidence != null && meter("Confidence", row.confidence, fixed(row.confidence, 2)),
    row.reason ? h("p", {}, row.reason) : null,
    row.held_out && h("p.muted", {}, heldOut(row.held_out)),
    row.advice ? h("p.advice", {}, row.advice) : null,
  );
  return h(
    "div.class",
    {},
    about,
    h(
      "div.examples",
      {},
      examples.map((each) => picture(each, where)),
    ),
  );
}

const heldOut = ({ tagged, found, untagged, false_alarms: falseAlarms }) =>
  `Of the held-out images, the segmenter found it in ${number(found)} of ${number(tagged)} with ` +
  `this tag, and in ${number(falseAlarms)} of ${number(untagged)} without.`;

function meter(name, share, text) {
  const bar = h("span.bar", {}, h("span", { style: { width: `${100 * share}%` } }));
  return h("div.meter", {}, h("span.muted", {}, name), bar, text);
}

function spread(images, most) {
  const length = Math.min(most, images.length);
  return Array.from({ length }, (_, n) => images[Math.floor(((n + 0.5) * images.length) / length)]);
}

function suspects() {
  const advice = source.zooms ? "Open one to correct it." : "“ipm-wsss review” corrects them.";
  const first = run.images.filter(source.pictured).slice(0, SUSPECTS);
  return h(
    "section",
    {},
    h("h2", {}, "Check these first"),
    h(
      "p.muted",
      {},
      `The most suspect masks. ${advice} `,
      h("a", { href: "#images" }, "See every image"),
    ),
    h(
      "div.grid",
      {},
      first.map((image) => card(image, { tab: "images" })),
    ),
  );
}

function worthCorrecting() {
  const first = run.correctFirst.map((key) => run.byKey.get(key)).filter(source.pictured);
  if (first.length === 0) return null;
  const why =
    "These are typical of the weakest classes, so they teach the run most about the other " +
    "images. Make each mask right, or accept it if it is.";
  return h(
    "section",
    {},
    h("h2", {}, "Correct these to teach the run"),
    h("p.muted", {}, why),
    h(
      "div.grid",
      {},
      first.map((image) => card(image, { tab: "images", show: "first" })),
    ),
  );
}
