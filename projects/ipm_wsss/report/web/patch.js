// A picture in the viewport that is fetched again, sharper, for the part that is in view.

import { h } from "dom.js";
import { source } from "run.js";

const SPARE = 0.2; // of the view on each side, so that a short pan finds the picture there
const MOST_SIDE = 3000;

export class Patch {
  #viewport;
  #box = [0, 0, 0, 0];
  #wanted = null;

  constructor(viewport, selector) {
    this.#viewport = viewport;
    this.element = h(selector, { alt: "", hidden: true });
    viewport.element.append(this.element);
    viewport.addEventListener("moved", () => viewport.position(this.element, this.#box));
  }

  clear() {
    this.element.hidden = true;
    this.#wanted = null;
  }

  /** The earlier picture stays until this one has loaded. `address` makes one from a view. */
  async show(address, whole = !source.zooms) {
    const view = this.#view(whole);
    const url = (this.#wanted = address(view));
    const loaded = h("img", {
      class: this.element.className,
      alt: "",
      src: url,
      draggable: "false",
    });
    const failed = await loaded.decode().catch((error) => error);
    if (url !== this.#wanted) return;
    this.element.replaceWith(loaded);
    [this.element, this.#box, loaded.hidden] = [loaded, view.box, Boolean(failed)];
    this.#viewport.position(loaded, view.box);
  }

  #view(whole) {
    const { size, scale, visible } = this.#viewport;
    const box = visible.map((edge, n) => {
      const outward = n < 2 ? -1 : 1;
      const spare = whole ? Infinity : SPARE * (visible[2 + (n % 2)] - visible[n % 2]) + 1;
      return Math.min(size[n % 2], Math.max(0, Math.round(edge + outward * spare)));
    });
    const side = Math.max(box[2] - box[0], box[3] - box[1]) * scale * devicePixelRatio;
    return { box, side: Math.min(MOST_SIDE, Math.ceil(side)) };
  }
}
