// Offer the demo's sample photos while the demo is the open collection.

import { request } from "./api.js";
import { $$, el } from "./dom.js";
import { onClick } from "./feedback.js";
import { searchBy } from "./search.js";
import { on, store } from "./store.js";

function sample({ name, title, materials }) {
  const src = `demo/samples/${encodeURIComponent(name)}`;
  const button = el("button", {}, el("img", { loading: "lazy", alt: "", src }), title);
  onClick(button, async () => {
    const photo = (await request("GET", src)).blob;
    await searchBy([new File([photo], `${name}.jpg`)], materials.length > 1);
  });
  return button;
}

on("moved", () => {
  for (const holder of $$("[data-samples]")) {
    holder.hidden = !store.collection || store.collection.name !== store.demo.collection;
    if (holder.hidden || holder.hasChildNodes()) continue;
    holder.append(
      el("h2", {}, "Try a sample"),
      el("p", { className: "hint" }, "The demo's materials are generated, and these photos are simulated."),
      el("div", { className: "samples" }, store.demo.samples.map(sample)),
    );
  }
});
