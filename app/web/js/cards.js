// Materials as cards, in search results and in the catalogue.

import { go, leadTo } from "./address.js";
import { $, el } from "./dom.js";
import { filteredFields } from "./filters.js";
import { here } from "./store.js";
import { figure, isBrief, percent, plain } from "./words.js";

const MOST_DETAILS = 3;

export const thumbnail = (imageId) =>
  el("img", { loading: "lazy", alt: "", src: here("images", imageId, "thumbnail") });

function score({ confidence, distance }) {
  if (confidence != null) return { textContent: percent(confidence), title: "The chance that it is the one" };
  return distance != null && { textContent: figure(distance), title: "Distance: smaller is more alike" };
}

/** What is filtered on, then a price, and then whatever else is short. */
function details(metadata) {
  const within = (field) => field.split(".").reduce((value, part) => value?.[part], metadata);
  const first = [...filteredFields(), "price"].map((field) => [
    field,
    Object.hasOwn(metadata, field) ? metadata[field] : within(field),
  ]);
  const rest = Object.entries(metadata).filter(([, value]) => isBrief(value));
  return [...new Map([...first.filter(([, value]) => value !== undefined), ...rest])]
    .slice(0, MOST_DETAILS)
    .map(([field, value]) =>
      el("span", { title: field }, typeof value === "string" ? value : `${field} ${plain(value)}`),
    );
}

/** From a Material or a search's Result. */
export function card({ name, material = name, image_id: image, metadata, ...rest }) {
  const open = el(
    "button",
    { className: "open", onclick: () => go({ material, image }) },
    thumbnail(image),
    el("b", {}, material),
  );
  const similar = el("a", { "aria-label": `More like this: ${material}` }, "More like this");
  const mark = score(rest);
  return el(
    "li",
    { className: "card", "data-material": material },
    open,
    el("p", { className: "details" }, details(metadata)),
    el(
      "p",
      { className: "foot" },
      leadTo(similar, likeImage(image)),
      mark && el("span", { className: "score", ...mark }),
    ),
  );
}

/** The changes to the address that search by a stored image. */
export const likeImage = (like) => ({ view: "search", like, text: null, k: null });

/** Put the focus on a material's card, if the screen has one. */
export function focusCard(material) {
  const cards = [...document.querySelectorAll("[data-screen]:not([hidden]) .card")];
  const found = cards.find(({ dataset }) => dataset.material === material);
  if (found) $(".open", found).focus({ preventScroll: true });
}

/** Replace an element's content. A card that had the focus has it again. */
export function redraw(holder, ...content) {
  const focused = holder.contains(document.activeElement) && document.activeElement.closest(".card");
  holder.replaceChildren(...content);
  if (focused) focusCard(focused.dataset.material);
}
