// An image in small: its picture, name, tags and what is suspect about it.

import { h } from "dom.js";
import { link, place } from "place.js";
import { MASKS, changes, run, source } from "run.js";
import { fixed } from "words.js";

const THUMBNAIL = { side: Math.round(240 * Math.min(2, devicePixelRatio)) };

export const swatch = (colour) => h("i.swatch", { style: { backgroundColor: colour } });

export function tag(value) {
  const { name, colour } = run.classes[value];
  return h("span.tag", {}, swatch(colour), name);
}

export const tags = (image) =>
  image.tags.length ? image.tags.map(tag) : h("span.muted", {}, "no tags");

export const badges = (image) => [
  image.corrected && h("span.badge.edited", {}, "corrected"),
  image.mended && h("span.badge.edited", {}, "tags mended"),
];

export const reasons = (image) => image.reasons.map((text) => h("span.reason", {}, text));

/** The photo with `layer` over it. It opens the image at `where`. */
export function picture(image, where = place(), layer = MASKS) {
  const lazy = { loading: "lazy", draggable: "false" };
  return h(
    "a.picture",
    { href: link({ ...where, open: image.key }), title: image.name },
    h("img", { ...lazy, src: source.photo(image, THUMBNAIL), alt: image.name }),
    layer && h("img.layer", { ...lazy, src: source.layer(image, layer, THUMBNAIL), alt: "" }),
  );
}

export function card(image, where) {
  const confidence = h("span.muted", { title: "Confidence" }, fixed(image.confidence, 2));
  const caption = h(
    "figcaption",
    {},
    h("div.name", {}, h("b", {}, image.name), confidence),
    h("div.chips", {}, tags(image)),
    h("div.chips", {}, badges(image), reasons(image)),
  );
  const element = h("figure.card", { "data-key": image.key }, picture(image, where), caption);
  element.renew = () => element.replaceWith(card(run.byKey.get(image.key), where));
  return element;
}

changes.addEventListener("edited", ({ detail: images }) => {
  for (const { key } of images) {
    document.querySelectorAll(`.card[data-key="${key}"]`).forEach((each) => each.renew());
  }
});
