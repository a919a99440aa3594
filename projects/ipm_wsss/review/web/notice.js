// A line over the page, for what went wrong or has just happened.

import { fill, h } from "dom.js";

const NEWS_MS = 5000;
const element = document.body.appendChild(h("div.notice", { role: "alert", hidden: true }));
let timer;

/** It stays until it is dismissed. */
export function warn(text) {
  clearTimeout(timer);
  const dismiss = h("button", { "aria-label": "Dismiss", onclick: hide }, "✕");
  fill(element, h("span", {}, text), dismiss).hidden = false;
  element.classList.remove("news");
}

export function tell(text) {
  warn(text);
  element.classList.add("news");
  timer = setTimeout(hide, NEWS_MS);
}

export function hide() {
  element.hidden = true;
}
