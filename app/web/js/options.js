// The search's descriptor, metric and weight of colour.

import { $, el, isPressed, press } from "./dom.js";
import { on, store } from "./store.js";

const [descriptor, metric, colour] = [$("#descriptor"), $("#metric"), $("#colour")];
let colourChosen = false;

const chosen = () => store.descriptors.find(({ name }) => name === descriptor.value);

/** The fields of a search. What the user has not touched is left to the service. */
export const options = () => ({
  descriptor: descriptor.value,
  metric: metric.value,
  colour: colourChosen ? colour.value : null,
});

export function onOptions(listener) {
  for (const control of [descriptor, metric, colour]) control.addEventListener("change", listener);
}

function listDescriptors(keep) {
  const { descriptors, filling, default_descriptor: first } = store.collection;
  const waits = (name) => filling.includes(name) && name !== first;
  const option = (name) =>
    el("option", { value: name, disabled: waits(name) }, name, waits(name) && " (filling)");
  descriptor.replaceChildren(...descriptors.map(option));
  descriptor.value = descriptors.includes(keep) && !waits(keep) ? keep : first;
  if (descriptor.value !== keep) useDefaults();
}

function useDefaults() {
  const row = chosen();
  metric.replaceChildren(
    ...(row?.metrics ?? []).map((name) => el("option", { selected: name === row.default_metric }, name)),
  );
  colourChosen = false;
  colour.value = row?.default_colour ?? 0;
  $("#colour-choice").hidden = row?.default_colour == null;
  $("#descriptor-summary").textContent = row?.summary;
}

$("#refine").onclick = () => press($("#refine"), !isPressed($("#refine")));
descriptor.onchange = useDefaults;
colour.oninput = () => (colourChosen = true);
on("switched", () => listDescriptors(null));
on("changed", () => listDescriptors(descriptor.value));
