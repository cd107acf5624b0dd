// Outline the surface that was searched or indexed, over the picture that it is in.

import { el, svg } from "./dom.js";

/** Draw a surface's outline into an `<svg>` that covers a picture of this size, or with null nothing. */
export function drawSurface(layer, surface, { width, height }) {
  layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
  layer.replaceChildren();
  if (!surface) return;
  const points = surface.outline.join(" ");
  layer.append(
    svg("path", { class: "outside", d: `M0,0 H${width} V${height} H0 Z M${points} Z` }),
    svg("polygon", { class: "searched", points }),
  );
}

/** A dot on each of these surfaces, which calls `choose` with its point. `wording` has `{share}` in it. */
export function surfaceDots(surfaces, { width, height }, wording, choose) {
  return surfaces.map(({ point, area }) => {
    const label = wording.replace("{share}", Math.round(100 * area));
    const dot = el("button", { type: "button", className: "dot", title: label, "aria-label": label });
    dot.onclick = () => choose(point.join());
    Object.assign(dot.style, { left: `${(100 * point[0]) / width}%`, top: `${(100 * point[1]) / height}%` });
    return dot;
  });
}
