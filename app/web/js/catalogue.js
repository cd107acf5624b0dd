// Browse a collection's materials, a page at a time as the user scrolls.

import { get, newest, pause } from "./api.js";
import { card } from "./cards.js";
import { $, el } from "./dom.js";
import { editMaterial } from "./editor.js";
import { failure, report } from "./feedback.js";
import { here, link, on, store, whenShown } from "./store.js";
import { count } from "./words.js";

const PAGE = 60;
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

/** Show the first page in place of the list, or add the page at `cursor`. */
async function load(cursor, delay = 0) {
  const signal = loading();
  next = null;
  if (!list.children.length) note.replaceChildren(el("p", { className: "waiting" }, "Loading…"));
  try {
    await pause(delay);
    const page = await get(
      here("materials"),
      { contains: contains.value.trim(), limit: PAGE, cursor },
      signal,
    );
    list[cursor ? "append" : "replaceChildren"](...page.items.map(card));
    next = page.next;
    more.hidden = !next;
    note.replaceChildren(list.children.length ? "" : nothing());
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
  if (contains.value.trim())
    return el(
      "p",
      { className: "notice" },
      `No name has “${contains.value.trim()}” in it. Try fewer letters.`,
    );
  const action = el("a", { className: "button writes", href: link({ view: "import" }) }, "Import pictures");
  return el("div", { className: "notice" }, el("p", {}, "This collection has no materials yet."), action);
}

/** Change one card where it is, so that the user keeps their place in a long list. */
async function update({ material, now }) {
  const shown = [...list.children].find(({ dataset }) => dataset.material === material);
  if (!shown || list.children.length === 1) reload();
  else if (now) shown.replaceWith(card(await get(here("materials", now))));
  else shown.remove();
}

const loadMore = () => next && load(next);
const nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && loadMore(), {
  rootMargin: "800px",
});

more.onclick = loadMore;
contains.oninput = () => load(null, TYPING_MILLISECONDS);
$("#add-material").onclick = () => editMaterial(null);

on("changed", (change) => update(change).catch(report));
on("switched", () => {
  loading();
  next = null;
  contains.value = "";
  list.replaceChildren();
  reload();
});
on("moved", () => {
  if (!store.collection) return;
  const { name, materials, images } = store.collection;
  const origin = name === store.demo.collection ? ". The demo's pictures are generated." : "";
  $("#counts").textContent = `${count(materials, "material")}, ${count(images, "picture")}${origin}`;
});
