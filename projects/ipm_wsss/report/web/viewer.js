// One image in large, with its layers. A review adds its tools to `viewer.tools`.

import { badges, reasons, tags } from "cards.js";
import { fill, h } from "dom.js";
import { legend } from "legend.js";
import { Patch } from "patch.js";
import { adjust } from "place.js";
import { MASKS, changes, run, source } from "run.js";
import { shortcut, shortcutList } from "shortcuts.js";
import { Viewport } from "viewport.js";
import { fixed, number } from "words.js";

const SETTLING_MS = 120;
const ZOOM_STEP = 1.5;
const FIRST_VIEW = { side: 1600 };

const viewport = new Viewport();
const [backdrop, photo, overlay] = ["img.photo", "img.photo", "img.layer"].map(
  (selector) => new Patch(viewport, selector),
);
const [heading, facts, layers, colours, keys] = [
  "div.heading",
  "div",
  "div.chips",
  "div.chips.legend",
  "div",
].map((s) => h(s));
const problem = h("p.problem", { role: "alert", hidden: true });
const zoomLevel = h("button", { title: "Full size (Z)", onclick: () => fullSize() });
const maskButton = h(
  "button",
  { title: "Mask on or off (M)", "aria-pressed": "true", onclick: () => showMask() },
  "Mask",
);

/** Fires "shown" when `image`, `layer` or `about` have changed. `about` is null while it loads. */
export const viewer = Object.assign(new EventTarget(), {
  ...{ viewport, image: null, layer: MASKS, about: null },
  tools: h("div.tools"),
  element: h("div.viewer", { hidden: true }),
});
let queue = []; // the keys that the arrows go through; editing an image does not move it
let settling;

const button = (text, label, onclick) =>
  h("button", { "aria-label": label, title: label, onclick }, text);
fill(
  viewer.element,
  heading,
  h(
    "div.scene",
    {},
    viewport.element,
    problem,
    h(
      "div.controls",
      {},
      maskButton,
      button("−", "Zoom out", () => viewport.zoom(1 / ZOOM_STEP)),
      zoomLevel,
      button("+", "Zoom in", () => viewport.zoom(ZOOM_STEP)),
      button("Fit", "Fit the image", () => viewport.fit()),
    ),
  ),
  h("aside", {}, facts, viewer.tools, h("h3", {}, "Shown"), layers, colours, keys),
);

export function open(image, among, layer) {
  if (!viewer.image || !queue.includes(image.key)) {
    queue = among.includes(image) ? among.map(({ key }) => key) : [image.key];
    viewer.layer = layer ?? MASKS;
  }
  const focus = !viewer.image;
  [viewer.element.hidden, viewer.image, viewer.about] = [false, image, null];
  for (const patch of [backdrop, photo, overlay]) patch.clear();
  if (focus) fill(keys, shortcutList()) && viewport.element.focus();
  describe();
  refresh();
}

export function close() {
  [viewer.element.hidden, viewer.image, viewer.about] = [true, null, null];
}

export function step(by) {
  const key = queue[queue.indexOf(viewer.image.key) + by];
  if (key) adjust({ open: key });
}

/** Asks for the image's layer again, and keeps the zoom. */
export async function refresh(layer = viewer.layer) {
  const { image } = viewer;
  if (!image) return;
  viewer.layer = layer = source.layers(image).includes(layer) ? layer : MASKS;
  let [about, failure] = [null, null];
  try {
    about = await source.about(image, layer);
  } catch (error) {
    failure = error.message;
  }
  if (image !== viewer.image || layer !== viewer.layer) return;
  const isNew = about && String(about.size) !== String(viewer.about?.size);
  viewer.about = about;
  fill(problem, failure).hidden = !failure;
  if (isNew) viewport.fit(about.size);
  if (isNew) backdrop.show(() => source.photo(image, FIRST_VIEW), true);
  describe();
  await sharpen();
}

export function showMask(shown = maskButton.ariaPressed !== "true") {
  maskButton.ariaPressed = String(shown);
  viewport.element.classList.toggle("bare", !shown);
}

async function sharpen() {
  const { image, layer, about } = viewer;
  clearTimeout(settling);
  if (!about) return;
  const longer = Math.max(...about.size);
  const blurred = Math.min(longer, longer * viewport.scale * devicePixelRatio) > FIRST_VIEW.side;
  if (source.zooms && blurred) photo.show((view) => source.photo(image, view));
  else photo.clear();
  // With the version, so that the browser's cache cannot show another mask than Accept would keep.
  await overlay.show((view) => source.layer(image, layer, { ...view, version: about.version }));
}

function describe() {
  const { image, about } = viewer;
  const position = queue.indexOf(image.key);
  const focused = document.activeElement;
  fill(
    heading,
    button("✕", "Close", () => adjust({ open: null, layer: null })),
    h("h2", {}, image.name),
    h("span.muted", {}, `${number(position + 1)} of ${number(queue.length)}`),
    button("←", "Previous image", () => step(-1)),
    button("→", "Next image", () => step(1)),
  );
  const measures = [
    `Confidence ${fixed(image.confidence, 2)}`,
    about && `${about.fullSize.join(" × ")} px`,
  ];
  const reduced = about && about.size[0] < about.fullSize[0];
  fill(
    facts,
    h("p.muted", {}, measures.filter(Boolean).join(" · ")),
    reduced &&
      h(
        "p.muted",
        {},
        "This file holds a smaller copy. ",
        h("code", {}, "ipm-wsss review"),
        " shows the full size.",
      ),
    h("div.chips", {}, badges(image), reasons(image)),
    !viewer.tools.hasChildNodes() && [h("h3", {}, "Tags"), h("div.chips", {}, tags(image))],
  );
  const choice = (name) =>
    h(
      "button",
      { title: name, "aria-pressed": String(name === viewer.layer), onclick: () => refresh(name) },
      name,
    );
  fill(layers, source.layers(image).map(choice));
  fill(colours, about && legend(run.layers.find(({ name }) => name === viewer.layer).kind, about));
  viewer.dispatchEvent(new Event("shown"));
  if (!focused.isConnected) {
    const twin = [...viewer.element.querySelectorAll("button")].find(
      (b) => b.title === focused.title,
    );
    (twin ?? viewport.element).focus();
  }
}

const fullSize = () => viewport.zoom(1 / viewport.scale);

function nextLayer() {
  const names = source.layers(viewer.image);
  refresh(names[(names.indexOf(viewer.layer) + 1) % names.length]);
}

viewport.addEventListener("moved", () => {
  zoomLevel.textContent = `${Math.round(100 * viewport.scale)}%`;
  viewport.element.classList.toggle("magnified", source.zooms && viewport.scale > 4);
  clearTimeout(settling);
  settling = setTimeout(sharpen, SETTLING_MS);
});

changes.addEventListener("edited", ({ detail }) => detail.includes(viewer.image) && refresh());

export const isOpen = () => viewer.image !== null;
const key = (names, meaning, action) => shortcut(names, meaning, action, isOpen);
key(["ArrowLeft", "ArrowRight"], "Previous or next image", (k) => step(k === "ArrowLeft" ? -1 : 1));
key(["m"], "Mask on or off", () => showMask());
key(["l"], "Next layer", nextLayer);
key(["+", "=", "-"], "Zoom in or out", (k) => viewport.zoom(k === "-" ? 1 / ZOOM_STEP : ZOOM_STEP));
key(["z"], "Full size", fullSize);
key(["f"], "Fit the image", () => viewport.fit());
key(["Escape"], "Close the image", () => adjust({ open: null, layer: null }));
