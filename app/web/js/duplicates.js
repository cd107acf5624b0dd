// List the pairs of materials that are probably the same, as the service works through the collection.

import { get, newest } from "./api.js";
import { thumbnail } from "./cards.js";
import { $, el } from "./dom.js";
import { report } from "./feedback.js";
import { openMaterial } from "./material.js";
import { here, on, store } from "./store.js";
import { count, percent } from "./words.js";

const MATERIALS_A_PAGE = 200;

const [list, note, button] = [$("#duplicates"), $("#duplicates-note"), $("#find-duplicates")];
const finding = newest();

function pair({ materials, image_ids: imageIds, confidence }) {
  const [one, other] = materials.map((name, side) =>
    el(
      "button",
      { value: name, onclick: ({ currentTarget }) => openMaterial(currentTarget.value, imageIds[side]) },
      thumbnail(imageIds[side]),
      el("span", {}, name),
    ),
  );
  return el(
    "li",
    {},
    one,
    el("b", { title: "The chance that they are the same" }, percent(confidence)),
    other,
  );
}

button.onclick = async () => {
  const signal = finding();
  list.replaceChildren();
  const calibrated = store.descriptors
    .filter((row) => row.default_metric === "cosine")
    .map(({ name }) => name);
  const descriptor = store.collection.descriptors.find((name) => calibrated.includes(name));
  if (!descriptor) {
    note.textContent = `This needs ${calibrated.join(" or ")}. Add one under Settings, in Stored descriptors.`;
    return;
  }
  button.setAttribute("aria-busy", true);
  try {
    let [cursor, checked] = [null, 0];
    do {
      note.textContent = `Checked ${checked.toLocaleString("en")} of ${count(store.collection.materials, "material")}…`;
      const page = await get(here("duplicates"), { descriptor, limit: MATERIALS_A_PAGE, cursor }, signal);
      list.append(...page.items.map(pair));
      [cursor, checked] = [page.next, checked + MATERIALS_A_PAGE];
    } while (cursor);
    const found = list.children.length;
    note.textContent = found
      ? `Found ${count(found, "pair")}. Open a material to compare or delete it.`
      : "No two materials look the same.";
  } catch (error) {
    report(error, (message) => (note.textContent = message));
  }
  if (!signal.aborted) button.setAttribute("aria-busy", false);
};

on("switched", () => {
  finding();
  list.replaceChildren();
  button.setAttribute("aria-busy", false);
  note.textContent = "Look for materials that are probably the same under two names.";
});

on("changed", ({ material, now }) => {
  for (const side of [...list.querySelectorAll("button")].filter(({ value }) => value === material)) {
    if (now) side.value = side.lastChild.textContent = now;
    else side.parentElement.remove();
  }
});
