// A collection's exports and settings.

import { amend } from "./address.js";
import { call, SLOW } from "./api.js";
import { $, $$, el } from "./dom.js";
import { ask, onClick, onSubmit, toast } from "./feedback.js";
import { bound, here, on, refresh, store } from "./store.js";
import { count } from "./words.js";

let drawn;

function draw() {
  const { id, name, descriptors } = store.collection;
  for (const anchor of $$("#exports a")) anchor.href = `${here("export")}?format=${anchor.dataset.format}`;
  if (drawn === JSON.stringify([id, name, descriptors])) return; // The user may be in the middle of a change.
  drawn = JSON.stringify([id, name, descriptors]);
  $("#collection-name").value = name;
  const chip = (row) =>
    el(
      "label",
      { title: row.summary },
      el("input", { type: "checkbox", value: row.name, checked: descriptors.includes(row.name) }),
      row.name,
    );
  // The stored ones keep their order, because the first is the search's default.
  const order = ({ name }) => (descriptors.includes(name) ? descriptors.indexOf(name) : descriptors.length);
  $("#stored-descriptors").replaceChildren(
    ...store.descriptors
      .filter((row) => !row.download || descriptors.includes(row.name))
      .sort((one, other) => order(one) - order(other))
      .map(chip),
  );
}

onSubmit($("#settings"), async () => {
  const ticked = $$("#stored-descriptors :checked").map(({ value }) => value);
  // Sending the list would stop the collection from following the service's defaults.
  const descriptors = ticked.join() === store.collection.descriptors.join() ? null : ticked;
  await call("PATCH", here(), { json: { name: $("#collection-name").value, descriptors }, ...SLOW });
  await refresh();
  toast("Saved.");
});

onClick($("#delete-collection"), async () => {
  const [at, { name, materials, images }] = [bound(), store.collection];
  const detail = `Its ${count(materials, "material")} and ${count(images, "picture")} go for good. Export it first if you want a copy.`;
  if (!(await ask(`Delete “${name}”?`, detail, "Delete"))) return;
  await call("DELETE", at(), SLOW);
  await refresh();
  amend({ view: "search" });
  toast(`Deleted “${name}”.`);
});

for (const event of ["switched", "changed"]) on(event, draw);
