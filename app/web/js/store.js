// What the page knows of the service. The collection that it shows is always the one that it writes to.
//
// Events: "switched" to another collection; its contents "changed"; its "fields" arrived; the address "moved".

import { amend, onAddress, place } from "./address.js";
import { get, getAll, path } from "./api.js";
import { toast } from "./feedback.js";

export const store = {
  canWrite: false,
  keyRequired: false,
  managesKeys: false,
  descriptors: [],
  collections: null,
  demo: null,
  collection: null,
  fields: [],
};

const VIEWS = ["search", "catalogue", "import", "history", "manage"];
const WRITERS_VIEWS = ["import"];
const events = new EventTarget();
const ids = new Map(); // Every name that a collection has had during this visit, for the addresses that hold it.
let [reading, readings, fieldsOf] = [null, 0, null];

export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));
const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

/** The path of something in the current collection. */
export const here = (...parts) => path(store.collection.name, ...parts);

/** Gives a function like `here` that stays with the current collection, whatever is shown later. */
export function bound() {
  const { id, name } = store.collection;
  return (...parts) => path(store.collections.find((each) => each.id === id)?.name ?? name, ...parts);
}

export function view() {
  const { view } = place();
  return VIEWS.includes(view) && (store.canWrite || !WRITERS_VIEWS.includes(view)) ? view : "search";
}

const named = (name) =>
  store.collections.find(({ id }) => id === ids.get(name)) ??
  store.collections.find((each) => each.name === name);

/** Show the collection that the address names. This needs no reply, so it cannot be left half done. */
function follow(travelled) {
  const [wanted, before] = [place().collection, store.collection];
  const collection =
    named(wanted) ?? named(localStorage.getItem("collection")) ?? store.collections[0] ?? null;
  if (collection) ids.set(collection.name, collection.id);
  if (collection && collection.name !== wanted) {
    if (wanted && !named(wanted)) {
      toast(`There is no collection “${wanted}” any more. This is “${collection.name}”.`);
      history.replaceState(null, "", "#");
    } else if (wanted) toast(`“${wanted}” is now called “${collection.name}”.`);
    return amend({ collection: collection.name });
  }
  store.collection = collection;
  if (collection) localStorage.setItem("collection", collection.name);
  if (collection && collection.id !== before?.id) {
    [store.fields, fieldsOf] = [[], null];
    emit("switched");
  }
  emit("moved", travelled);
}

/** Read the collections again. If the current one has changed, by whoever's hand, the views are told. */
export function refresh() {
  const number = ++readings;
  return (reading = read(() => number === readings).then(() => number === readings || reading));
}

async function read(isNewest) {
  const [collections, demo] = await Promise.all([getAll("collections"), get("demo")]);
  if (!isNewest()) return;
  const before = store.collection;
  Object.assign(store, { collections, demo });
  // If the open collection's name has gone to another, the page stays with the collection.
  for (const { id, name } of collections) if (name !== before?.name) ids.set(name, id);
  follow(false);
  if (!store.collection) return;
  const { id, revision } = store.collection;
  if (id === before?.id && JSON.stringify(before) !== JSON.stringify(store.collection)) emit("changed");
  if (fieldsOf === `${id} ${revision}`) return;
  const fields = await get(here("fields"));
  if (!isNewest() || store.collection?.id !== id) return;
  [store.fields, fieldsOf] = [fields, `${id} ${revision}`];
  emit("fields");
}

/** Gives a function that asks for `load`: now if this view is showing, or else when it next is. */
export function whenShown(name, load) {
  let wanted = false;
  const attempt = () => {
    if (!wanted || !store.collection || view() !== name) return;
    wanted = false;
    load();
  };
  on("moved", () => queueMicrotask(attempt));
  return () => {
    wanted = true;
    queueMicrotask(attempt); // After every listener has heard the event.
  };
}

/** Call `listener` whenever one of these parts of the address, or the collection, is another than before. */
export function watch(parts, listener) {
  let before;
  on("moved", () => {
    const now = JSON.stringify([store.collection?.id, ...parts.map((part) => place()[part])]);
    if (!store.collection || now === before) return;
    before = now;
    listener(place());
  });
}

onAddress((travelled) => store.collections && follow(travelled));
