// One material in a dialog: its pictures and details, and what can be done to it.

import { call, get, getAll, newest } from "./api.js";
import { $, $$, el, press } from "./dom.js";
import { editMaterial } from "./editor.js";
import { ask, onClick, openDialog, report, toast } from "./feedback.js";
import { showIndexed, usage } from "./indexed.js";
import { go, here, refresh, store } from "./store.js";
import { count, plain } from "./words.js";

const dialog = $("#material-dialog");
const loading = newest();
let material, image;

/** Show a material, with this image of it first. */
export async function openMaterial(name, imageId) {
  const signal = loading();
  try {
    const [record, images] = await Promise.all([
      get(here("materials", name), {}, signal),
      getAll(here("images"), { material: name }, signal),
    ]);
    material = record;
    draw(images);
    choose(images.find(({ id }) => id === imageId) ?? images[0]);
    if (!dialog.open) openDialog(dialog);
  } catch (error) {
    report(error);
  }
}

function draw(images) {
  $("#material-name").textContent = material.name;
  const rows = Object.entries(material.metadata).flatMap(([field, value]) => [
    el("dt", {}, field),
    el("dd", {}, plain(value)),
  ]);
  $("#material-details").replaceChildren(...rows);
  const choice = (each, index) =>
    el(
      "button",
      { value: each.id, "aria-label": `Picture ${index + 1}`, onclick: () => choose(each) },
      el("img", { loading: "lazy", alt: "", src: here("images", each.id, "thumbnail") }),
    );
  $("#material-images").replaceChildren(...images.map(choice));
  $("#material-images").hidden = $("#delete-image").hidden = images.length < 2;
}

function choose(chosen) {
  image = chosen;
  $("#material-picture").src = here("images", image.id, "thumbnail");
  $("#material-usage").textContent = usage(image);
  $("#original").href = here("images", image.id, "file");
  for (const button of $$("#material-images button")) press(button, button.value === image.id);
}

onClick($("#like-material"), async () => {
  dialog.close();
  await go({ view: "search", like: image.id });
});

onClick($("#show-indexed"), async () => {
  await showIndexed(image);
  if (dialog.open) await openMaterial(material.name, image.id);
});

$("#edit-material").onclick = async () => openMaterial(await editMaterial(material), image.id);

onClick($("#delete-image"), async () => {
  if (!(await ask("Delete this picture?", `“${material.name}” keeps its other pictures.`, "Delete"))) return;
  await call("DELETE", here("images", image.id));
  await refresh({ material: material.name, now: material.name, deletedImages: [image.id] });
  await openMaterial(material.name);
});

onClick($("#delete-material"), async () => {
  const detail = `It leaves “${store.collection.name}” for good, with its ${count(material.images, "picture")}.`;
  if (!(await ask(`Delete “${material.name}”?`, detail, "Delete"))) return;
  await call("DELETE", here("materials", material.name));
  dialog.close();
  toast(`Deleted “${material.name}”.`);
  await refresh({
    material: material.name,
    now: null,
    deletedImages: $$("#material-images button").map(({ value }) => value),
  });
});
