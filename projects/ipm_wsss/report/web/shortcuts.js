// Keyboard shortcuts, and the list that explains them.

import { h } from "dom.js";

const shortcuts = [];
const NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

/** `keys` are such as "m", "Ctrl+z" or "Shift+ArrowUp". `action` gets the one that was pressed. */
export function shortcut(keys, meaning, action, when = () => true) {
  shortcuts.push({ keys, meaning, action, when });
}

export function shortcutList() {
  const shown = (key) => key.replace(/\w+$/, (name) => NAMES[name] ?? capitalised(name));
  const rows = shortcuts.map(({ keys, meaning }) => {
    const names = keys.length > 4 ? [`${keys[0]} to ${keys.at(-1)}`] : keys.map(shown);
    return [
      h(
        "dt",
        {},
        names.map((name) => h("kbd", {}, name)),
      ),
      h("dd", {}, meaning),
    ];
  });
  return h("details.keys", {}, h("summary", {}, "Keyboard"), h("dl", {}, rows));
}

const capitalised = (name) => name[0].toUpperCase() + name.slice(1);

function pressed({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const control = (ctrlKey || metaKey) && !altKey; // AltGr types "[" on many keyboards
  const shift = shiftKey && (key.length > 1 || control); // else it only chose the character
  const alt = altKey && !/^[^\w]$/.test(key);
  const name = key.length === 1 ? key.toLowerCase() : key;
  return [control && "Ctrl", alt && "Alt", shift && "Shift", name].filter(Boolean).join("+");
}

addEventListener("keydown", (event) => {
  if (!event.key) return; // choosing from a list of suggestions sends none
  const key = pressed(event);
  const typing = event.target.matches("select, input:not([type=range], [type=checkbox])");
  if (typing || (event.target.matches("[type=range]") && key.startsWith("Arrow"))) {
    if (key === "Escape") event.target.blur();
    return;
  }
  const found = shortcuts.find(({ keys, when }) => keys.includes(key) && when());
  if (!found) return;
  event.preventDefault();
  found.action(key);
});
