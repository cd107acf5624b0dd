// The search's descriptor, metric and weight of colour.

import { amend, place } from "./address.js";
import { $, el, isPressed, press } from "./dom.js";
import { on, store, watch } from "./store.js";

const [descriptor, metric, colour] = [$("#descriptor"), $("#metric"), $("#colour")];

const isReady = (name) =>
  name === store.collection.default_descriptor || !store.collection.filling.includes(name);

/** The address's choices, as far as they apply to this collection and to each other. */
function chosen() {
  const wanted = place();
  const isStored = store.collection.descriptors.includes(wanted.descriptor) && isReady(wanted.descriptor);
  const name = isStored ? wanted.descriptor : store.collection.default_descriptor;
  const row = store.descriptors.find((each) => each.name === name);
  const metric = row?.metrics.includes(wanted.metric) ? wanted.metric : row?.default_metric;
  const weighsColour = row?.default_colour != null && metric === row.default_metric;
  return {
    row,
    weighsColour,
    fields: { descriptor: name, metric, colour: weighsColour ? wanted.colour : null },
  };
}

/** The fields of a search. */
export const options = () => chosen().fields;

function draw() {
  const { row, weighsColour, fields } = chosen();
  const option = (name) =>
    el("option", { value: name, disabled: !isReady(name) }, name, !isReady(name) && " (filling)");
  descriptor.replaceChildren(...store.collection.descriptors.map(option));
  metric.replaceChildren(...(row?.metrics ?? []).map((name) => el("option", {}, name)));
  [descriptor.value, metric.value] = [fields.descriptor, fields.metric];
  colour.value = fields.colour ?? row?.default_colour ?? 0;
  $("#colour-choice").hidden = !weighsColour;
  $("#descriptor-summary").textContent = row?.summary;
}

$("#refine").onclick = () => press($("#refine"), !isPressed($("#refine")));
descriptor.onchange = () => amend({ descriptor: descriptor.value, metric: null, colour: null, k: null });
metric.onchange = () => amend({ metric: metric.value, k: null });
colour.onchange = () => amend({ colour: colour.value, k: null });
watch(["descriptor", "metric", "colour"], draw);
on("changed", draw);
