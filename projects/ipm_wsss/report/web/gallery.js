// The second tab: every image. Those without a picture in a report are listed by name.

import { badges, card, reasons, tags } from "cards.js";
import { fill, h } from "dom.js";
import { filterBar, matching } from "filters.js";
import { run, source } from "run.js";
import { counted, fixed, number } from "words.js";

const BATCH = 48;
const list = h("div");

export function gallery(where) {
  refilter(where);
  return [filterBar(where), list];
}

/** Leaves the filter bar in place, so that typing in it goes on. */
export function refilter(where) {
  const images = matching(where);
  const pictured = images.filter(source.pictured);
  const others = images.filter((image) => !source.pictured(image));
  const part = images.length < run.images.length ? `${number(images.length)} of ` : "";
  const count = `${part}${counted(run.images.length, "image")}`;
  const command = h("code", {}, "ipm-wsss review");
  const omitted = [
    `. This file pictures ${number(pictured.length)} of them; `,
    command,
    " shows all.",
  ];
  fill(
    list,
    h("p.muted.count", { role: "status" }, count, others.length > 0 && omitted),
    growing(h("div.grid"), pictured, (image) => card(image, where)),
    others.length > 0 && [h("h2", {}, "Not pictured"), growing(h("div.rows"), others, row)],
  );
}

const row = (image) =>
  h(
    "div.row",
    {},
    h("b", {}, image.name),
    h("div.chips", {}, tags(image), badges(image), reasons(image)),
    h("span.muted", { title: "Confidence" }, fixed(image.confidence, 2)),
  );

/** Adds a batch whenever the end comes near, so that a long list opens as fast as a short one. */
function growing(container, images, element) {
  const end = h("div");
  const grow = () => {
    const start = container.childElementCount;
    container.append(...images.slice(start, start + BATCH).map(element));
    watcher.disconnect();
    if (container.childElementCount < images.length) watcher.observe(end);
  };
  const watcher = new IntersectionObserver(([seen]) => seen.isIntersecting && grow(), {
    rootMargin: "100000px 0px 800px", // also when a jump to the page's end has passed it
  });
  grow();
  return [container, end];
}
