// Lay the boundary map over the photo.

import { newest, request } from "./api.js";
import { $, isPressed, press } from "./dom.js";
import { report } from "./feedback.js";

const button = $("#use-boundaries");
const map = $("#boundary-map");
const method = $("#boundary-method");
const loading = newest();
let file = null;

/** Offer the boundaries of this file, or with null of none. */
export function offerBoundaries(photoFile) {
  if (photoFile === file) return;
  file = photoFile;
  show(false);
}

async function show(wanted) {
  const signal = loading();
  press(button, wanted);
  button.setAttribute("aria-busy", wanted);
  $("#boundary-choice").hidden = !wanted;
  if (!wanted) {
    map.hidden = true;
    return;
  }
  try {
    const reply = await request("POST", "/boundaries", { form: { file, method: method.value }, signal });
    const picture = await reply.blob();
    signal.throwIfAborted();
    URL.revokeObjectURL(map.src);
    Object.assign(map, { src: URL.createObjectURL(picture), hidden: false });
    button.setAttribute("aria-busy", false);
  } catch (error) {
    if (!signal.aborted) show(false);
    report(error);
  }
}

button.onclick = () => show(!isPressed(button));
method.onchange = () => show(true);
