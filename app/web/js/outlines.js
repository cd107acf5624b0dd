// Draw a scene's regions on the photo, each with its number.

import { $, el, svg } from "./dom.js";

const GRID = 24;

/** The numbered dot that ties a region to its results. */
export const pin = (index) => el("span", { className: `pin tint-${index % 6}` }, String(index + 1));

/** Draw a scene, or with null nothing. */
export function drawOutlines(scene) {
  $("#outlines").replaceChildren();
  $("#pins").replaceChildren();
  if (!scene) return;
  $("#outlines").setAttribute("viewBox", `0 0 ${scene.width} ${scene.height}`);
  // An outline has no holes, so one that encloses another must lie beneath it.
  const layers = scene.regions
    .map(({ outline }, index) => ({
      index,
      outline,
      shape: svg("polygon", { points: outline.join(" "), class: `tint-${index % 6}` }),
    }))
    .sort((one, other) => enclosed(other.outline) - enclosed(one.outline));
  $("#outlines").append(...layers.map(({ shape }) => shape));

  const spots = Array.from({ length: (GRID + 2) ** 2 }, (_, cell) => {
    const [x, y] = [cell % (GRID + 2), Math.floor(cell / (GRID + 2))].map((step) => (step - 0.5) / GRID);
    const point = new DOMPoint(x * scene.width, y * scene.height);
    return { x, y, layer: layers.findLast(({ shape }) => shape.isPointInFill(point)) };
  });
  for (const layer of layers) {
    const spot = deepest(spots, layer);
    if (!spot) continue;
    const dot = pin(layer.index);
    Object.assign(dot.style, { left: `${100 * spot.x}%`, top: `${100 * spot.y}%` });
    $("#pins").append(dot);
  }
}

/** Twice a polygon's area. */
function enclosed(points) {
  return Math.abs(
    points.reduce((sum, [x, y], at) => sum + x * points.at(at - 1)[1] - y * points.at(at - 1)[0], 0),
  );
}

/** The spot of a layer that is least crowded by the others. */
function deepest(spots, layer) {
  const others = spots.filter((spot) => spot.layer !== layer);
  const crowding = ({ x, y }) =>
    others.reduce((sum, other) => sum + Math.hypot(other.x - x, other.y - y) ** -4, 0);
  const own = spots
    .filter((spot) => spot.layer === layer)
    .map((spot) => ({ ...spot, crowding: crowding(spot) }));
  return own.sort((one, other) => one.crowding - other.crowding)[0];
}
