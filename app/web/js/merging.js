// Merge materials, or move a picture from one to another.

import { call, get, newest } from "./api.js";
import { thumbnail } from "./cards.js";
import { $, el } from "./dom.js";
import { onSubmit, openDialog, toast } from "./feedback.js";
import { bound, refresh } from "./store.js";

const SUGGESTIONS = 20;
const [merging, moving] = [$("#merge-dialog"), $("#move-dialog")];
const target = $("input", moving);
const suggesting = newest();
let merge, move;

/** Ask which of these `{name, image_id}` stays, and merge the others into it. Gives its name, if that was done. */
export async function mergeSome(materials) {
  const [at, left] = [bound(), new Set(materials.map(({ name }) => name))];
  const choice = ({ name, image_id: image }, index) =>
    el(
      "label",
      {},
      el("input", { type: "radio", name: "into", value: name, checked: !index }),
      thumbnail(image),
      name,
    );
  $("#merge-choices").replaceChildren(...materials.map(choice));
  merge = async (into) => {
    for (const material of [...left].filter((name) => name !== into)) {
      await call("POST", at("merges"), { json: { material, into } });
      left.delete(material);
    }
    toast(`Merged into “${into}”.`);
  };
  const into = await openDialog(merging);
  await refresh();
  return into;
}

/** Ask for a material's name, and pass it to `act`. Gives the name, if that was done. */
export function askMaterial({ title, hint, verb, suggestion = "" }, act) {
  const at = bound();
  [$("h2", moving).textContent, $(".hint", moving).textContent, $(".primary", moving).textContent] = [
    title,
    hint,
    verb,
  ];
  target.value = suggestion;
  target.oninput = async () => {
    const query = { contains: target.value, limit: SUGGESTIONS };
    const page = await get(at("materials"), query, suggesting()).catch(() => null);
    if (page)
      $("#move-names").replaceChildren(...page.items.map(({ name }) => el("option", { value: name })));
  };
  move = (material) => act(at, material);
  return openDialog(moving);
}

/** Ask where an image should go, and move it. Gives that material's name, if it was done. */
export function movePicture(imageId, suggestion) {
  const hint = "A new name makes a new material. A material goes with its last picture.";
  return askMaterial({ title: "Move this picture", hint, verb: "Move", suggestion }, async (at, material) => {
    await call("PATCH", at("images", imageId), { json: { material } });
    toast(`Moved to “${material}”.`);
  });
}

onSubmit($("form", merging), async () => {
  const into = $(":checked", merging).value;
  await merge(into);
  merging.close(into);
});

onSubmit($("form", moving), async () => {
  const material = target.value.trim();
  await move(material);
  moving.close(material);
});
