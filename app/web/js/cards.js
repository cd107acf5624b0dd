// A material as a card, in search results and in the catalogue.

import { el } from "./dom.js";
import { openMaterial } from "./material.js";
import { here, link } from "./store.js";
import { percent, plain } from "./words.js";

const MOST_DETAILS = 3;

export const thumbnail = (imageId) =>
  el("img", { loading: "lazy", alt: "", src: here("images", imageId, "thumbnail") });

/** From a Material or a search's Result. */
export function card({ name, material = name, image_id: imageId, metadata, confidence, distance }) {
  const details = Object.entries(metadata)
    .slice(0, MOST_DETAILS)
    .map(([field, value]) =>
      el("span", { title: field }, typeof value === "string" ? value : `${field} ${plain(value)}`),
    );
  const score =
    confidence == null
      ? distance != null &&
        el(
          "span",
          { className: "score", title: "Distance: smaller is more alike" },
          `distance ${+distance.toPrecision(3)}`,
        )
      : el("span", { className: "score", title: "The chance that this is the one" }, percent(confidence));
  return el(
    "li",
    { className: "card", "data-material": material },
    el(
      "button",
      { className: "open", onclick: () => openMaterial(material, imageId) },
      thumbnail(imageId),
      el("b", {}, material),
    ),
    score,
    el("p", { className: "details" }, details),
    el(
      "a",
      { href: link({ view: "search", like: imageId }), "aria-label": `More like this: ${material}` },
      "More like this",
    ),
  );
}
