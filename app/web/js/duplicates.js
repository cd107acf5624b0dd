// List the pairs of materials that are probably the same, as the service works through the collection.

import { go } from "./address.js";
import { call, newest, SLOW } from "./api.js";
import { thumbnail } from "./cards.js";
import { $, el } from "./dom.js";
import { onClick, report } from "./feedback.js";
import { mergeSome, movePicture } from "./merging.js";
import { here, on, refresh, store } from "./store.js";
import { count, percent } from "./words.js";

const MATERIALS_A_PAGE = 200;

const [list, note, button] = [$("#duplicates"), $("#duplicates-note"), $("#find-duplicates")];
const finding = newest();

function pair({ materials, image_ids: images, confidence }) {
  const sides = materials.map((name, side) => ({ name, image_id: images[side] }));
  const [one, other] = sides.map(({ name, image_id: image }) =>
    el(
      "button",
      { className: "side", onclick: () => go({ material: name, image }) },
      thumbnail(image),
      el("span", {}, name),
    ),
  );
  const merge = el("button", { "aria-label": `Merge ${materials.join(" and ")}` }, "Merge");
  const move = el(
    "button",
    { className: "quiet", "aria-label": `Move the picture of ${materials[1]}` },
    "Move picture",
  );
  const likelihood = el("b", { title: "The chance that they are the same" }, percent(confidence));
  const row = el(
    "li",
    { materials },
    one,
    likelihood,
    other,
    el("div", { className: "row writes" }, merge, move),
  );
  onClick(merge, async () => {
    const into = await mergeSome(sides);
    const gone = materials.find((name) => name !== into);
    if (into) settled([...list.children].filter((each) => each.materials.includes(gone)));
  });
  onClick(move, async () => {
    if (await movePicture(images[1], materials[0])) settled([row]);
    await refresh();
  });
  return row;
}

function settled(rows) {
  for (const row of rows) row.remove();
  note.textContent = `${count(list.children.length, "pair")} left.`;
  button.focus();
}

button.onclick = async () => {
  const signal = finding();
  list.replaceChildren();
  const calibrated = store.descriptors.filter((row) => row.default_colour !== null).map(({ name }) => name);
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
      const query = { descriptor, limit: MATERIALS_A_PAGE, cursor };
      const page = await call("GET", here("duplicates"), { query, signal, ...SLOW });
      list.append(...page.items.map(pair));
      [cursor, checked] = [page.next, checked + MATERIALS_A_PAGE];
    } while (cursor);
    const found = list.children.length;
    note.textContent = found
      ? `Found ${count(found, "pair")}. Open a material to compare them.`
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
