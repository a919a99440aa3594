// Turns the pointer, or a crosshair that the keyboard moves, into strokes and clicks.

import { h } from "dom.js";
import { MASKS, UNMARKED, run } from "run.js";
import { save } from "saving.js";
import { shortcut } from "shortcuts.js";
import { isOpen, refresh, showMask, viewer } from "viewer.js";

const CLICK_RADIUS = 4; // this and the other lengths are in screen pixels
const CLICK_SLIP = 6;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** `tool` is move, click, brush, erase or unmark. `value` is the chosen class, if there is one. */
export const pen = { tool: "move", value: null, radius: 12, onNoClass: () => {} };

const { viewport } = viewer;
const ring = h("circle.ring", { r: 0 });
const ink = viewport.element.appendChild(h("svg.ink", { preserveAspectRatio: "none" }, ring));
let cursor = null;
let stroke = null;
let lastDab = null;

export function drawCursor() {
  viewport.element.classList.toggle("painting", pen.tool !== "move");
  const [left, top, right, bottom] = viewport.visible;
  ink.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
  ring.setAttribute("r", cursor && pen.tool !== "move" ? radius() : 0);
  ring.setAttribute("cx", cursor?.[0] ?? 0);
  ring.setAttribute("cy", cursor?.[1] ?? 0);
}

const radius = () =>
  Math.max(0.5, (pen.tool === "click" ? CLICK_RADIUS : pen.radius) / viewport.scale);

function begin(point) {
  const value = { erase: 0, unmark: UNMARKED }[pen.tool] ?? pen.value;
  if (pen.tool === "move" || !viewer.about) return;
  if (value === null) return pen.onNoClass();
  const colour = run.classes[value]?.colour ?? "white";
  const line = h("polyline", { stroke: colour, "stroke-width": 2 * radius() });
  ring.before(line);
  stroke = {
    line,
    value,
    key: viewer.image.key,
    tool: pen.tool,
    radius: radius(),
    points: [point],
  };
  extend(point);
}

function extend(point) {
  if (!stroke) return;
  const [x, y] = stroke.points[0];
  const slipped = Math.hypot(point[0] - x, point[1] - y) * viewport.scale > CLICK_SLIP;
  if (stroke.tool === "click" && slipped) return cancel(); // it was a drag, which pans
  stroke.points.push(point.map((at) => Math.round(10 * at) / 10));
  stroke.line.setAttribute("points", stroke.points.join(" "));
}

function cancel() {
  stroke?.line.remove();
  stroke = null;
}

async function finish() {
  if (!stroke) return;
  const { line, key, tool, value, radius, points } = stroke;
  const inside = points[0].every((at, axis) => at >= 0 && at < viewport.size[axis]);
  if (tool === "click" && !inside) return cancel();
  stroke = null;
  await save(
    tool === "click"
      ? { kind: "click", value, point: points[0] }
      : { kind: "stroke", value, radius, points },
    key,
  );
  if (tool === "click") showMask(true);
  await refresh(MASKS); // the line stays until the mask shows it
  line.remove();
}

function moveCursor(key) {
  const seen = viewport.visible;
  const by = DIRECTIONS[key.replace("Shift+", "")].map((sign) => sign * Math.min(pen.radius, 20));
  const from = cursor ?? [0, 1].map((axis) => (seen[axis] + seen[axis + 2]) / 2);
  cursor = from.map((at, axis) =>
    Math.min(viewport.size[axis] - 0.5, Math.max(0, at + by[axis] / viewport.scale)),
  );
  const beyond = cursor.map(
    (at, axis) => Math.max(0, seen[axis] - at) + Math.min(0, seen[axis + 2] - at),
  );
  viewport.pan(
    pen.tool === "move"
      ? by.map((length) => -4 * length)
      : beyond.map((length) => length * viewport.scale),
  );
  viewport.element.focus();
}

function dab(key) {
  begin(key === "Shift+Enter" && pen.tool !== "click" ? (lastDab ?? cursor) : cursor);
  extend(cursor);
  finish();
  lastDab = cursor;
}

const on = (type, listener) => viewport.element.addEventListener(type, listener);
viewport.pans = ({ button }) => button !== 0 || ["move", "click"].includes(pen.tool);
on(
  "pointerdown",
  (event) => event.isPrimary && event.button === 0 && begin(viewport.pointOf(event)),
);
on("pointermove", (event) => {
  cursor = viewport.pointOf(event);
  extend(cursor);
  drawCursor();
});
on("pointerup", finish);
on("pointercancel", cancel);
on("pointerleave", () => {
  cursor = null;
  drawCursor();
});
viewport.addEventListener("pinch", cancel);
viewport.addEventListener("moved", drawCursor);
viewer.addEventListener("shown", () => {
  if (viewer.about) return;
  ink.replaceChildren(ring); // another image is opening
  [stroke, lastDab] = [null, null];
});

const atCursor = () => isOpen() && cursor && document.activeElement === viewport.element;
shortcut(
  Object.keys(DIRECTIONS).map((key) => `Shift+${key}`),
  "Move the brush, or pan",
  moveCursor,
  isOpen,
);
shortcut(
  ["Enter", "Shift+Enter"],
  "Use the tool there; with Shift, draw a line to there",
  dab,
  atCursor,
);
