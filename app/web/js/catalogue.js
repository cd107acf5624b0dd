// Browse a collection's materials, a page at a time as the user scrolls.

import { amend, leadTo, place, restoreScroll } from "./address.js";
import { get, newest, pause } from "./api.js";
import { card, redraw } from "./cards.js";
import { $, el } from "./dom.js";
import { addMaterial } from "./editor.js";
import { failure, report } from "./feedback.js";
import "./material.js";
import { selectable } from "./selection.js";
import { here, on, store, watch, whenShown } from "./store.js";
import { count } from "./words.js";

const PAGE = 60;
const MOST_A_REQUEST = 1000;
const TYPING_MILLISECONDS = 150;

const [list, note, more, contains] = [
  $("#materials"),
  $("#catalogue-note"),
  $("#more-materials"),
  $("#contains"),
];
const loading = newest();
const reload = whenShown("catalogue", () => load(null));
let next = null;

/** Show as many as the address says in place of the list, or add the page at `cursor`. */
async function load(cursor) {
  const [signal, wasEmpty] = [loading(), !list.children.length];
  const limit = cursor ? PAGE : Math.min(Math.max(Number(place().shown) || 0, PAGE), MOST_A_REQUEST);
  next = null;
  if (wasEmpty) note.replaceChildren(el("p", { className: "waiting" }, "Loading…"));
  try {
    if (document.activeElement === contains) await pause(TYPING_MILLISECONDS);
    const page = await get(here("materials"), { contains: place().contains?.trim(), limit, cursor }, signal);
    const cards = page.items.map((material) => selectable(card(material), material));
    if (cursor) list.append(...cards);
    else redraw(list, ...cards);
    next = page.next;
    more.hidden = !next;
    note.replaceChildren(list.children.length ? "" : nothing());
    if (cursor) amend({ shown: list.children.length });
    if (wasEmpty) restoreScroll();
    nearEnd.unobserve(more); // Observing anew reports at once, in case the end is still near.
    nearEnd.observe(more);
  } catch (error) {
    report(error, (message) => {
      more.hidden = true;
      note.replaceChildren(failure(message, () => load(cursor)));
    });
  }
}

function nothing() {
  const text = place().contains?.trim();
  if (text) return el("p", { className: "notice" }, `No name has “${text}” in it. Try fewer letters.`);
  const action = leadTo(el("a", { className: "button writes" }, "Import pictures"), { view: "import" });
  return el("div", { className: "notice" }, el("p", {}, "This collection has no materials yet."), action);
}

const loadMore = () => next && load(next);
const nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && loadMore(), {
  rootMargin: "800px",
});

more.onclick = loadMore;
contains.oninput = () => amend({ contains: contains.value, shown: null });
$("#add-material").onclick = () => addMaterial();

watch(["contains"], (now) => {
  contains.value = now.contains ?? "";
  reload();
});
on("changed", reload);
on("switched", () => {
  loading();
  next = null;
  list.replaceChildren();
});
on("moved", () => {
  if (!store.collection) return;
  const { name, materials, images } = store.collection;
  const origin = name === store.demo.collection ? ". The demo's pictures are generated." : "";
  $("#counts").textContent = `${count(materials, "material")}, ${count(images, "picture")}${origin}`;
});
