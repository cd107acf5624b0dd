// Show what is searched of a stored picture, and let its owner correct that.

import { call, newest, request } from "./api.js";
import { $ } from "./dom.js";
import { openDialog, report } from "./feedback.js";
import { openPhoto } from "./photo.js";
import { Region } from "./region.js";
import { refresh, store } from "./store.js";
import { drawSurface } from "./surface.js";

const dialog = $("#indexed-dialog");
const role = $("#indexed-role");
const opening = newest();
const region = new Region($("#indexed-stage"), $("#indexed-part"), {
  onChange: () => save({ mark: region.text ?? "" }),
  onTap(mark) {
    region.clear();
    save({ mark });
  },
});
let image, imagePath;
let saving = Promise.resolve();

/** One sentence on how a stored image is used. */
export function usage({ role, role_chosen: chosen, surface }) {
  if (role === "display")
    return chosen
      ? "This picture is only shown."
      : "This room is only shown. The other pictures are searched.";
  if (!surface) return "This picture is searched.";
  return surface.area > 0.995
    ? "All of this picture is searched."
    : `${Math.round(100 * surface.area)}% of this picture is searched.`;
}

/** Open the dialog on an Image. Resolves once it has closed and every correction is saved. */
export async function showIndexed(at, chosen) {
  const path = at("images", chosen.id);
  const signal = opening();
  const original = await request("GET", `${path}/file`, { signal });
  const photo = await openPhoto(new File([original.blob], chosen.filename), signal);
  [image, imagePath] = [chosen, path];
  $("#indexed-picture").src = photo.url;
  $("#indexed-stage").style.setProperty("--shape", photo.width / photo.height);
  region.clear();
  region.attach(store.canWrite ? photo : null);
  draw();
  await openDialog(dialog);
  URL.revokeObjectURL(photo.url);
  await saving;
  await refresh();
}

function draw() {
  drawSurface($("#indexed-outline"), image.role === "surface" && !region.text ? image.surface : null, image);
  $("#indexed-usage").textContent = usage(image);
  role.value = image.role_chosen ? image.role : "auto";
  $("#indexed-reset").hidden = !image.mark;
}

/** In turn, so that the last correction is the one that stays. */
function save(changes) {
  const path = imagePath;
  saving = saving.then(async () => {
    $(".fault", dialog).replaceChildren();
    dialog.setAttribute("aria-busy", true);
    try {
      const saved = await call("PATCH", path, { json: changes });
      if (path === imagePath) image = saved;
    } catch (error) {
      report(error, (text) => $(".fault", dialog).replaceChildren(text));
    }
    dialog.removeAttribute("aria-busy");
    draw();
  });
}

role.onchange = () => save({ role: role.value });
$("#indexed-part").onclick = () => {
  region.begin();
  save({ mark: region.text });
};
$("#indexed-reset").onclick = () => {
  region.clear();
  $("#indexed-part").focus();
  save({ mark: "" });
};
