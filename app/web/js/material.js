// The material that the address names, in a dialog: its pictures and details, and what can be done to it.

import { amend, go, leaveMaterial, place } from "./address.js";
import { call, get, getAll, newest } from "./api.js";
import { focusCard, likeImage } from "./cards.js";
import { $, $$, el, press } from "./dom.js";
import { editMaterial } from "./editor.js";
import { ask, onClick, openDialog, report, toast } from "./feedback.js";
import { showIndexed, usage } from "./indexed.js";
import { movePicture } from "./merging.js";
import { bound, on, refresh, store, watch } from "./store.js";
import { count, plain } from "./words.js";

const dialog = $("#material-dialog");
const loading = newest();
let shown = null; // {at, material, images, image}. Every request goes by its `at`.

async function load() {
  const [signal, at, { material: name, image: wanted }] = [loading(), bound(), place()];
  if (!name) return dialog.close("left");
  try {
    const [material, images] = await Promise.all([
      get(at("materials", name), {}, signal),
      getAll(at("images"), { material: name }, signal),
    ]);
    shown = { at, material, images };
    draw();
    choose(images.find(({ id }) => id === wanted) ?? images[0]);
    if (!dialog.open) open();
  } catch (error) {
    if (error.code === "not_found" && $("#editor").open) return; // The editor says so, or has renamed it.
    report(error, (message) => {
      toast(error.code === "not_found" ? `“${name}” has been renamed or deleted.` : message);
      if (!dialog.open || error.code === "not_found") leaveMaterial();
    });
  }
}

async function open() {
  if ((await openDialog(dialog)) !== "left" && place().material) leaveMaterial();
  focusCard(shown.material.name);
}

function draw() {
  const { at, material, images } = shown;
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
      el("img", { loading: "lazy", alt: "", src: at("images", each.id, "thumbnail") }),
    );
  $("#material-images").replaceChildren(...images.map(choice));
  $("#material-images").hidden = $("#delete-image").hidden = images.length < 2;
}

function choose(image) {
  shown.image = image;
  if (place().image !== image.id) amend({ image: image.id });
  $("#material-picture").src = shown.at("images", image.id, "thumbnail");
  $("#material-usage").textContent = usage(image);
  $("#original").href = shown.at("images", image.id, "file");
  for (const button of $$("#material-images button")) press(button, button.value === image.id);
}

$("#like-material").onclick = () => go(likeImage(shown.image.id));

onClick($("#show-indexed"), async () => {
  await showIndexed(shown.at, shown.image);
  await load();
});

$("#edit-material").onclick = async () => {
  const { material, at } = shown;
  const name = await editMaterial(at, material);
  if (place().material !== material.name || at() !== bound()()) return;
  amend({ material: name });
  if (name === material.name) load();
};

onClick($("#move-image"), async () => {
  const material = await movePicture(shown.image.id);
  if (!material) return;
  amend({ material });
  await refresh();
});

onClick($("#delete-image"), async () => {
  const { at, material, image } = shown;
  if (!(await ask("Delete this picture?", `“${material.name}” keeps its other pictures.`, "Delete"))) return;
  await call("DELETE", at("images", image.id));
  await refresh();
});

onClick($("#delete-material"), async () => {
  const { at, material } = shown;
  const detail = `It leaves “${store.collection.name}” for good, with its ${count(material.images, "picture")}.`;
  if (!(await ask(`Delete “${material.name}”?`, detail, "Delete"))) return;
  await call("DELETE", at("materials", material.name));
  if (shown.material.id === material.id) dialog.close();
  loading();
  toast(`Deleted “${material.name}”.`);
  await refresh();
});

on("switched", () => dialog.close("left"));
on("changed", () => dialog.open && load());
watch(["material"], load);
