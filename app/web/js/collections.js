// Choose or create a collection, or make the demo.

import { go } from "./address.js";
import { call, SLOW } from "./api.js";
import { $, $$, el } from "./dom.js";
import { onClick, onSubmit, openDialog } from "./feedback.js";
import { on, refresh, store } from "./store.js";

const dialog = $("#collection-dialog");
const form = $("form", dialog);
const picker = $("#collection");

/** Ask for a name, create the collection and open its import view. Says whether that was done. */
export async function newCollection(suggestion = "") {
  form.elements.collection.value = suggestion;
  $("[data-make-demo]", dialog).hidden = Boolean(store.demo.collection || suggestion);
  return (await openDialog(dialog)) === "created";
}

onSubmit(form, async () => {
  const { name } = await call("POST", "collections", { json: { name: form.elements.collection.value } });
  await refresh();
  await go({ collection: name, view: "import" });
  dialog.close("created");
});

for (const button of [$("#new-collection"), $("#first-collection")]) button.onclick = () => newCollection();

for (const button of $$("[data-make-demo]")) {
  onClick(button, async () => {
    const { collection } = await call("POST", "demo", SLOW);
    await refresh();
    await go({ collection, view: "search" });
    dialog.close();
  });
}

picker.onchange = () => go({ collection: picker.value });

on("moved", () => {
  const names = store.collections.map(({ name }) => name);
  if (names.join("/") !== [...picker.options].map(({ value }) => value).join("/")) {
    picker.replaceChildren(...names.map((name) => el("option", { value: name }, name)));
  }
  picker.value = store.collection?.name;
});
