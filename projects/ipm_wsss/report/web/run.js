// The run that the page shows, and where its pictures come from.

export const content = JSON.parse(document.getElementById("content").textContent);

/** What overview.py wrote, with an object for each image. */
export const run = {};

/**
 * The entry script fills this in:
 * - `pictured(image)` and `layers(image)` say what there is to see,
 * - `about(image, layer)` gives or promises the image's `size` and the layer's mask `values`,
 * - `photo(image, view)` and `layer(image, name, view)` give an address,
 * - `zooms` says whether they can show a `view.box`, or always the whole image.
 */
export const source = {};

/** Fires "results" when the run was made anew, and "edited" with the images that changed. */
export const changes = new EventTarget();

export const MASKS = "masks";
export const UNMARKED = 255;

export function load(overview) {
  const [corrected, mended] = [new Set(overview.corrected), new Set(overview.mended)];
  const images = overview.images.map(([key, name, tags, confidence, reasons, hasTruth]) => ({
    ...{ key, name, tags, confidence, reasons, hasTruth },
    corrected: corrected.has(key),
    mended: mended.has(key),
  }));
  Object.assign(run, overview, { images, byKey: new Map(images.map((each) => [each.key, each])) });
}
