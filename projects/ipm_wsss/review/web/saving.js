// Sends edits one after another, and remembers how to undo them.

import { ask } from "api.js";
import { takeEdits } from "live.js";
import { warn } from "notice.js";
import { adjust } from "place.js";
import { viewer } from "viewer.js";

/** Fires "changed". The stacks hold this tab's own steps. */
export const saving = Object.assign(new EventTarget(), {
  waiting: 0,
  outcome: "",
  done: [],
  undone: [],
});
let queue = Promise.resolve();

/** Resolves to whether the edit was saved. */
export function save(edit, key = viewer.image.key) {
  return inTurn(async () => {
    if (await send(key, edit, saving.done)) saving.undone.length = 0;
  });
}

export const undo = () => revert(saving.done, saving.undone);
export const redo = () => revert(saving.undone, saving.done);

/** Resolves once all edits so far have been answered. */
export const settled = () => queue;

function revert(from, to) {
  return inTurn(async () => {
    if (!from.length) return;
    const { key, step } = from.pop();
    if (key !== viewer.image?.key) adjust({ open: key }); // nothing changes out of sight
    await send(key, { kind: "undo", step }, to);
  });
}

async function send(key, edit, stack) {
  const { step, notice, edits } = await ask(`images/${key}/edit`, edit);
  if (step) stack.push({ key, step });
  if (notice) warn(notice);
  takeEdits(edits);
  return step;
}

function inTurn(work) {
  const count = (by) => {
    saving.waiting += by;
    saving.dispatchEvent(new Event("changed"));
  };
  count(1);
  queue = queue.then(async () => {
    const error = await work().catch((thrown) => thrown);
    saving.outcome = error ? "Not saved" : "Saved";
    if (error) warn(`Not saved. ${error.message}`);
    count(-1);
    return !error;
  });
  return queue;
}

addEventListener("beforeunload", (event) => saving.waiting && event.preventDefault());
