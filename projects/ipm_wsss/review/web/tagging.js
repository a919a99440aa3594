// The open image's tags: choose one to paint with, add one, or take one away.

import { tag } from "cards.js";
import { fill, h } from "dom.js";
import { tell } from "notice.js";
import { pen } from "painting.js";
import { run } from "run.js";
import { save } from "saving.js";
import { shortcut } from "shortcuts.js";
import { isOpen, viewer } from "viewer.js";

const DIGITS = [..."123456789"];
const label = "Add a tag (T)";
const field = h("input", {
  list: "class-names",
  placeholder: label,
  "aria-label": label,
  autocomplete: "off",
});
const [chips, names] = [h("div.chips"), h("datalist", { id: "class-names" })];
const form = h("form", { onsubmit: (event) => event.preventDefault() }, field, names);

export const tagging = [h("h3", {}, "Tags"), chips, form];

const setTag = (value, present) => save({ kind: "tag", value, present });

function choose(value) {
  pen.value = value ?? pen.value;
  for (const button of chips.querySelectorAll("[value]")) {
    button.ariaPressed = String(Number(button.value) === pen.value);
  }
}

function draw() {
  const { tags } = viewer.image;
  const chip = (value, n) => {
    const { name } = run.classes[value];
    const removal = `Remove the tag ${name}`;
    return h(
      "span.joined",
      {},
      h(
        "button",
        { value, title: `Paint ${name}`, onclick: () => choose(value) },
        n < 9 && h("kbd", {}, DIGITS[n]),
        tag(value),
      ),
      h(
        "button",
        { title: removal, "aria-label": removal, onclick: () => setTag(value, false) },
        "✕",
      ),
    );
  };
  fill(chips, tags.map(chip));
  fill(
    names,
    absent().map((value) => h("option", { value: run.classes[value].name })),
  );
  pen.value = tags.includes(pen.value) ? pen.value : (tags[0] ?? null);
  choose();
}

const absent = () =>
  [...run.classes.keys()].filter((value) => value && !viewer.image.tags.includes(value));

/** The start of a name is enough, if only one class has it. */
function add() {
  const typed = field.value.trim().toLowerCase();
  if (!typed) return;
  const nameOf = (value) => run.classes[value].name.toLowerCase();
  const values = [...run.classes.keys()].filter(
    (value) => value && nameOf(value).startsWith(typed),
  );
  const value = values.find((each) => nameOf(each) === typed) ?? (values.length === 1 && values[0]);
  if (!value) {
    const none = `The run has no class “${field.value}”. A new class starts in your own tags.`;
    return tell(values.length ? "Several classes start like that." : none);
  }
  field.value = "";
  viewer.viewport.element.focus();
  const { image } = viewer;
  setTag(value, true).then((saved) => saved && image === viewer.image && choose(value));
}

form.addEventListener("submit", add);
field.addEventListener("input", ({ inputType }) => {
  if (!inputType || inputType === "insertReplacementText") add(); // it was chosen from the list
});
viewer.addEventListener("shown", draw);
pen.onNoClass = () => {
  tell("Add a tag first: the tools paint the chosen tag.");
  field.focus();
};
shortcut(
  DIGITS,
  "Choose the tag to paint",
  (digit) => choose(viewer.image.tags[digit - 1]),
  isOpen,
);
shortcut(["t"], "Add a tag", () => field.focus(), isOpen);
shortcut(["x"], "Remove the chosen tag", () => pen.value && setTag(pen.value, false), isOpen);
