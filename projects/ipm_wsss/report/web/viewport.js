// Zooming and panning over one image, by wheel, drag or pinch. Points are in the image's pixels.

import { h } from "dom.js";

const MOST_SCALE = 32;
const MARGIN = 12;

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** Fires "moved", and "pinch" when a second finger comes down. */
export class Viewport extends EventTarget {
  element = h("div.viewport", { tabindex: 0, "aria-label": "The image" });
  size = [1, 1];
  scale = 1;
  /** Whether a drag that starts with this event moves the image. A painting tool says no. */
  pans = () => true;
  #corner = [0, 0]; // where the image's top left is on the screen
  #fitted = true;
  #pointers = new Map();

  constructor() {
    super();
    const on = (type, listener) =>
      this.element.addEventListener(type, listener, { passive: false });
    on("wheel", (event) => {
      event.preventDefault();
      const turned = event.deltaY * (event.deltaMode ? 20 : 1) * (event.ctrlKey ? 5 : 1);
      this.zoom(Math.exp(-clamp(turned, -200, 200) / 400), this.#onScreen(event));
    });
    on("pointerdown", (event) => {
      this.element.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, { at: this.#onScreen(event), pans: this.pans(event) });
      if (this.#pointers.size > 1) this.dispatchEvent(new Event("pinch"));
    });
    on("pointermove", (event) => this.#drag(event));
    on("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    on("contextmenu", (event) => event.preventDefault());
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.pan([0, 0]))).observe(this.element);
  }

  get #room() {
    return [this.element.clientWidth, this.element.clientHeight];
  }

  get #fittingScale() {
    const ratios = this.#room.map((room, axis) => Math.max(1, room - 2 * MARGIN) / this.size[axis]);
    return Math.min(...ratios);
  }

  fit(size = this.size) {
    this.size = size;
    this.scale = this.#fittingScale;
    this.#fitted = true;
    this.pan([0, 0]);
  }

  zoom(factor, around = this.#room.map((room) => room / 2)) {
    const fitting = this.#fittingScale;
    const scale = clamp(this.scale * factor, Math.min(fitting, 1), Math.max(fitting, MOST_SCALE));
    const grown = scale / this.scale;
    [this.scale, this.#fitted] = [scale, false];
    this.pan(around.map((at, axis) => (at - this.#corner[axis]) * (1 - grown)));
  }

  /** By screen pixels. A side that fits stays centred. */
  pan(by) {
    this.#corner = this.#room.map((room, axis) => {
      const spare = room - this.size[axis] * this.scale;
      return spare > 0 ? spare / 2 : clamp(this.#corner[axis] + by[axis], spare - MARGIN, MARGIN);
    });
    this.dispatchEvent(new Event("moved"));
  }

  pointOf(event) {
    return this.#onScreen(event).map((at, axis) => (at - this.#corner[axis]) / this.scale);
  }

  /** What the screen shows, as left, top, right and bottom. It may reach beyond the image. */
  get visible() {
    const edges = [0, 0, ...this.#room];
    return edges.map((edge, n) => (edge - this.#corner[n % 2]) / this.scale);
  }

  /** Lays an element over that box of the image. */
  position(element, [left, top, right, bottom]) {
    const [x, y] = this.#corner;
    Object.assign(element.style, {
      left: `${x + left * this.scale}px`,
      top: `${y + top * this.scale}px`,
      width: `${(right - left) * this.scale}px`,
      height: `${(bottom - top) * this.scale}px`,
    });
  }

  #onScreen({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #drag(event) {
    const pointer = this.#pointers.get(event.pointerId);
    if (!pointer) return;
    const [from, to] = [pointer.at, this.#onScreen(event)];
    const other = [...this.#pointers.values()].find((each) => each !== pointer);
    pointer.at = to;
    if (other) {
      const apart = ([x, y]) => Math.hypot(x - other.at[0], y - other.at[1]) || 1;
      this.zoom(apart(to) / apart(from), other.at);
    }
    const share = other ? 0.5 : Number(pointer.pans);
    if (share) this.pan(to.map((at, axis) => (at - from[axis]) * share));
  }
}
