// Select several of the catalogue's materials, to delete or merge them.

import { call, SLOW } from "./api.js";
import { $, $$, el, isPressed, press } from "./dom.js";
import { ask, onClick, toast } from "./feedback.js";
import { mergeSome } from "./merging.js";
import { bound, on, refresh, store } from "./store.js";
import { count } from "./words.js";

const MOST_A_REQUEST = 1000;
const toggle = $("#select");
const chosen = new Map(); // id -> Material

/** Give a material's card a box to tick. While selecting, all of the card ticks it. */
export function selectable(card, material) {
  if (chosen.has(material.id)) chosen.set(material.id, material);
  const box = el("input", {
    type: "checkbox",
    className: "tick",
    checked: chosen.has(material.id),
    "aria-label": `Select ${material.name}`,
  });
  box.onchange = () => {
    if (box.checked) chosen.set(material.id, material);
    else chosen.delete(material.id);
    draw();
  };
  const open = $(".open", card);
  const show = open.onclick;
  open.onclick = () => (isPressed(toggle) ? box.click() : show());
  card.prepend(box);
  return card;
}

function draw() {
  $("#selection").hidden = !isPressed(toggle);
  $("#materials").classList.toggle("selecting", isPressed(toggle));
  $("#selected").textContent = `${chosen.size.toLocaleString("en")} selected`;
  $("#delete-selected").disabled = !chosen.size;
  $("#merge-selected").disabled = chosen.size < 2;
}

function select(on) {
  chosen.clear();
  for (const box of $$("#materials .tick")) box.checked = false;
  press(toggle, on);
  draw();
}

toggle.onclick = () => select(!isPressed(toggle));
$("#select-all").onclick = () => $$("#materials .tick:not(:checked)").forEach((box) => box.click());

onClick($("#delete-selected"), async () => {
  const [at, names] = [bound(), [...chosen.values()].map(({ name }) => name)];
  const listed = `${names.slice(0, 5).join(", ")}${names.length > 5 ? " and the others" : ""}`;
  const detail = `${listed} will leave “${store.collection.name}” for good, with all their pictures.`;
  if (!(await ask(`Delete ${count(names.length, "material")}?`, detail, "Delete"))) return;
  for (let start = 0; start < names.length; start += MOST_A_REQUEST)
    await call("POST", at("deletions"), {
      json: { materials: names.slice(start, start + MOST_A_REQUEST) },
      ...SLOW,
    });
  select(false);
  toast(`Deleted ${count(names.length, "material")}.`);
  await refresh();
});

onClick($("#merge-selected"), async () => (await mergeSome([...chosen.values()])) && select(false));
on("switched", () => select(false));
