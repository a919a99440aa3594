// The Learn button, and how far learning has come.

import { ask } from "api.js";
import { h } from "dom.js";
import { live, takeStatus } from "live.js";
import { hide, tell, warn } from "notice.js";
import { settled } from "saving.js";
import { shortcut } from "shortcuts.js";
import { counted } from "words.js";

const text = h("span.muted", { role: "status" });
const bar = h("progress", { "aria-label": "Learning" });
const title = "Make the masks again, with your edits (Ctrl+Enter)";
const learning = h("button.primary", { title, onclick: () => order("learn") }, "Learn");
const stopping = h("button", { onclick: () => order("stop") }, "Stop");
let earlier = live.status.learning.state;

export const learnControl = h("div.corner.learn", {}, text, bar, learning, stopping);

async function order(command) {
  await settled(); // so that the last stroke is learnt too
  hide();
  try {
    const status = await ask(command, {});
    if (command === "learn") earlier = "running"; // it may have failed already
    await takeStatus(status);
  } catch (error) {
    warn(error.message);
  }
}

live.addEventListener("changed", () => {
  const { state, stage, share, message } = live.status.learning;
  const [running, { unlearnt }] = [state === "running", live.edits];
  [bar.hidden, stopping.hidden, learning.hidden] = [!running, !running, running];
  bar.value = share ?? 0;
  const waiting = unlearnt ? `${counted(unlearnt, "edited image")} to learn from` : "";
  const said = running ? `Learning: ${stage}` : waiting;
  if (text.textContent !== said) text.textContent = said;
  if (state === earlier) return;
  earlier = state;
  if (state === "failed") warn(`Learning failed, and your edits are safe. ${message}`);
  if (state === "done")
    tell(
      "Learning is done, and these are the new masks. To train the segmenter on them, give your “ipm-wsss run” command again.",
    );
});

shortcut(["Ctrl+Enter"], "Learn", () => order("learn"));
