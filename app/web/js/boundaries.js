// Lay the boundary map over the photo.

import { newest, request } from "./api.js";
import { $, isPressed, press } from "./dom.js";
import { report } from "./feedback.js";

const SIDE = 800;

const button = $("#use-boundaries");
const map = $("#boundary-map");
const method = $("#boundary-method");
const loading = newest();
let file = null;

/** Offer the boundaries of this file, or with null of none. */
export function offerBoundaries(photoFile) {
  button.hidden = !photoFile;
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
    const reply = await request("POST", "boundaries", { form: { file, method: method.value }, signal });
    const picture = await createImageBitmap(reply.blob);
    signal.throwIfAborted();
    draw(picture);
    button.setAttribute("aria-busy", false);
  } catch (error) {
    if (!signal.aborted) show(false);
    report(error);
  }
}

/** The map's lines are a pixel wide. Screening shifted copies makes them thick enough to see on a phone. */
function draw(picture) {
  const scale = SIDE / Math.max(picture.width, picture.height);
  const [width, height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
  Object.assign(map, { width, height, hidden: false });
  const pen = Object.assign(map.getContext("2d"), {
    globalCompositeOperation: "screen",
    imageSmoothingQuality: "high",
  });
  for (const x of [-1, 1]) for (const y of [-1, 1]) pen.drawImage(picture, x, y, width, height);
  Object.assign(pen, { globalCompositeOperation: "multiply", fillStyle: "#ffe27a" }).fillRect(
    0,
    0,
    width,
    height,
  );
  picture.close();
}

button.onclick = () => show(!isPressed(button));
method.onchange = () => show(true);
