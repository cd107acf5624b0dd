// A material as a card, in search results and in the catalogue.

import { el } from "./dom.js";
import { openMaterial } from "./material.js";
import { here, link } from "./store.js";
import { percent, plain } from "./words.js";

const MOST_DETAILS = 3;

export const thumbnail = (imageId) =>
  el("img", { loading: "lazy", alt: "", src: here("images", imageId, "thumbnail") });

function score({ confidence, distance }) {
  if (confidence != null) return { textContent: percent(confidence), title: "The chance that it is the one" };
  return (
    distance != null && {
      textContent: Number(distance.toPrecision(3)),
      title: "Distance: smaller is more alike",
    }
  );
}

/** From a Material or a search's Result. */
export function card({ name, material = name, image_id: imageId, metadata, ...rest }) {
  const details = Object.entries(metadata)
    .slice(0, MOST_DETAILS)
    .map(([field, value]) =>
      el("span", { title: field }, typeof value === "string" ? value : `${field} ${plain(value)}`),
    );
  const open = el(
    "button",
    { className: "open", onclick: () => openMaterial(material, imageId) },
    thumbnail(imageId),
    el("b", {}, material),
  );
  const similar = el(
    "a",
    { href: link({ view: "search", like: imageId }), "aria-label": `More like this: ${material}` },
    "More like this",
  );
  const figure = score(rest);
  return el(
    "li",
    { className: "card", "data-material": material },
    open,
    el("p", { className: "details" }, details),
    el("p", { className: "foot" }, similar, figure && el("span", { className: "score", ...figure })),
  );
}
