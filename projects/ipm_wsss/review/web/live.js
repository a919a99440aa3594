// Keeps the page in step with the run: with Learn, another tab, or a `run` in a terminal.

import { ask } from "api.js";
import { hide, warn } from "notice.js";
import { changes, content, load, run } from "run.js";

const POLL_MS = 1000;

/** Fires "changed". `edits` and `status` are as desk.py writes them. */
export const live = Object.assign(new EventTarget(), { status: content.status, edits: null });

export function takeEdits(edits, announce = true) {
  if (edits.revision < live.edits?.revision) return; // a later answer overtook this one
  const mended = new Set(edits.mended);
  const changed = run.images.filter((image) => {
    image.learntTags ??= image.tags;
    const tags = edits.tags[image.key] ?? image.learntTags;
    const marks = edits.corrections[image.key];
    const differs = marks !== image.marks || (tags !== image.tags && `${tags}` !== `${image.tags}`);
    Object.assign(image, { tags, marks, corrected: Boolean(marks), mended: mended.has(image.key) });
    return differs;
  });
  live.edits = edits;
  if (announce) changes.dispatchEvent(new CustomEvent("edited", { detail: changed }));
  live.dispatchEvent(new Event("changed"));
}

export async function takeStatus(status) {
  const renewed = status.results !== live.status.results;
  if (renewed) {
    const [overview, edits] = await Promise.all([ask("overview"), ask("edits")]);
    live.status = status;
    load(overview);
    takeEdits(edits, false);
    changes.dispatchEvent(new Event("results"));
  } else if (status.revision > live.edits.revision) {
    takeEdits(await ask("edits"));
  }
  live.status = status;
  live.dispatchEvent(new Event("changed"));
}

export async function follow(lost = false) {
  try {
    if (!document.hidden) await takeStatus(await ask("status"));
    if (lost) hide();
    lost = false;
  } catch (error) {
    if (!lost) warn(error.message);
    lost = true;
  }
  setTimeout(follow, POLL_MS, lost);
}
