// The page's frame: the header, and which tab and image the address names.

import { fill, h } from "dom.js";
import { matching } from "filters.js";
import { gallery, refilter } from "gallery.js";
import { link, place } from "place.js";
import { changes, run, source } from "run.js";
import { shortcut } from "shortcuts.js";
import { stages } from "stages.js";
import { summary } from "summary.js";
import { close, isOpen, open, refresh, viewer } from "viewer.js";

const TABS = {
  summary: ["Summary", summary],
  images: ["Images", gallery],
  stages: ["Stages", stages],
};
const [nav, main] = [h("nav"), h("main")];
let drawn = {};

/** `corner` goes to the header's right. */
export function start(corner) {
  const header = h("header", {}, h("h1", {}, run.name), nav, corner);
  document.body.append(header, main, viewer.element);
  addEventListener("hashchange", follow);
  changes.addEventListener("results", () => {
    drawn = {};
    viewer.image &&= run.byKey.get(viewer.image.key) ?? viewer.image;
    follow();
    refresh();
  });
  const search = () => main.querySelector("[type=search]");
  shortcut(
    ["/"],
    "Find an image, in the list",
    () => search().focus(),
    () => search() && !isOpen(),
  );
  follow();
}

function follow() {
  const { open: key, layer, ...where } = place();
  where.tab = Object.hasOwn(TABS, where.tab) ? where.tab : "summary";
  if (where.tab !== drawn.tab) drawTab(where);
  else if (where.tab === "images" && link(where) !== link(drawn)) {
    if (main.querySelector(".filters").contains(document.activeElement)) refilter(where);
    else drawTab(where);
  }
  drawn = where;

  const [image, earlier] = [run.byKey.get(key), viewer.image];
  if (!image || !source.pictured(image)) close();
  else if (image !== earlier) {
    const among =
      where.tab === "stages" ? run.compared.map((k) => run.byKey.get(k)) : matching(where);
    open(image, among.filter(source.pictured), layer);
  }
  main.inert = document.body.classList.toggle("viewing", isOpen());
  if (earlier && !isOpen()) main.querySelector(`.card[data-key="${earlier.key}"] a`)?.focus();
}

function drawTab(where) {
  const tab = ([name, [text]]) =>
    h("a", { href: `#${name}`, "aria-current": name === where.tab && "page" }, text);
  fill(nav, Object.entries(TABS).map(tab));
  fill(main, TABS[where.tab][1](where));
  if (drawn.tab) scrollTo(0, 0);
}
