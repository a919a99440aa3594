// The viewer's side panel in a review: tags, tools, accepting and undoing.

import { fill, h } from "dom.js";
import { drawCursor, pen } from "painting.js";
import { MASKS, content, run } from "run.js";
import { redo, save, saving, undo } from "saving.js";
import { shortcut } from "shortcuts.js";
import { tagging } from "tagging.js";
import { isOpen, refresh, step, viewer } from "viewer.js";

const CLICKING = content.hasSam
  ? "Click an object, and SAM outlines it. The first click waits for SAM to load."
  : "Click an object to mark a dot. Learn spreads it.";
const TOOLS = [
  ["move", "Move", "v", "Drag to pan. Scroll or pinch to zoom."],
  ["click", "Click", "c", CLICKING],
  ["brush", "Brush", "b", "Paint the chosen tag. A scribble is enough to learn from."],
  ["erase", "Erase", "e", "Paint background."],
  ["unmark", "Unmark", "u", "Take your marks away, and leave those pixels to the run."],
];
const [LEAST_RADIUS, MOST_RADIUS] = [1, 80];

const button = (text, title, onclick) => h("button", { title, onclick }, text);
const [hint, state] = [h("p.muted.hint"), h("span.muted.saved", { role: "status" })];
const size = h("input", {
  ...{ type: "range", min: LEAST_RADIUS, max: MOST_RADIUS, value: pen.radius },
  oninput: () => resize(Number(size.value)),
});
const sizeRow = h("label.size", {}, "Size", size);
const accepting = button("Accept mask", "Keep the whole mask as it is, and go on (A)", accept);
const clearing = button("Remove marks", "Remove all your marks from this image", () =>
  save({ kind: "clear" }),
);
const [undoing, redoing] = [
  button("Undo", "Undo (Ctrl+Z)", undo),
  button("Redo", "Redo (Ctrl+Shift+Z)", redo),
];
const toolButtons = new Map();

export function addToolbox() {
  for (const [tool, name, key, text] of TOOLS) {
    if (tool === "erase" && !run.hasBackground) continue;
    const choose = () => {
      [pen.tool, hint.textContent] = [tool, text];
      draw();
    };
    toolButtons.set(tool, button(name, `${name} (${key.toUpperCase()})`, choose));
    shortcut([key], name, choose, isOpen);
    if (tool === pen.tool) choose();
  }
  shortcut(
    ["[", "]"],
    "Smaller or larger brush",
    (key) => resize(pen.radius * (key === "[" ? 0.7 : 1.5)),
    isOpen,
  );
  shortcut(["a"], "Accept the mask, and go on", accept, isOpen);
  shortcut(["Ctrl+z"], "Undo", undo, isOpen);
  shortcut(["Ctrl+Shift+z", "Ctrl+y"], "Redo", redo, isOpen);
  accepting.classList.add("wide");
  fill(
    viewer.tools,
    tagging,
    h("h3", {}, "Correct"),
    h("div.segments", {}, [...toolButtons.values()]),
    hint,
    sizeRow,
    h("div.actions", {}, undoing, redoing, state),
    h("div.actions", {}, accepting, clearing),
  );
  viewer.addEventListener("shown", draw);
  saving.addEventListener("changed", draw);
}

function resize(radius) {
  size.value = pen.radius = Math.min(MOST_RADIUS, Math.max(LEAST_RADIUS, radius));
  drawCursor();
}

async function accept() {
  const { image, about, layer } = viewer;
  if (!about) return;
  if (layer !== MASKS) return refresh(MASKS); // nobody should accept what they have not seen
  const saved = await save({ kind: "accept", version: about.version });
  if (!saved) refresh();
  else if (image === viewer.image) step(1);
}

function draw() {
  for (const [tool, element] of toolButtons) element.ariaPressed = String(tool === pen.tool);
  sizeRow.hidden = ["move", "click"].includes(pen.tool);
  accepting.textContent = viewer.about?.marked === "all" ? "✓ Accepted" : "Accept mask";
  clearing.disabled = !viewer.image?.corrected;
  [undoing.disabled, redoing.disabled] = [!saving.done.length, !saving.undone.length];
  state.textContent = saving.waiting ? "Saving…" : saving.outcome;
  drawCursor();
}
