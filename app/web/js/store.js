// What the page knows of the service, and where the user is. The address holds the place, so Back works.
//
// Events: "switched" to another collection; its contents "changed"; the user "moved", or any of these.

import { get, getAll, path } from "./api.js";

export const store = {
  canWrite: false,
  descriptors: [],
  collections: [],
  demo: null,
  collection: null,
  fields: [],
};

const VIEWS = ["search", "catalogue", "import", "manage"];
const events = new EventTarget();
let reading = Promise.resolve();

export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));
const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

/** The path of something in the current collection. */
export const here = (...parts) => path(store.collection.name, ...parts);

/** `like` is the stored image that the search is by, if any. */
export function place() {
  const { collection, view, like } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const allowed = VIEWS.includes(view) && (view !== "import" || store.canWrite);
  return { collection, view: allowed ? view : "search", like };
}

export function link({ collection = store.collection?.name, view = place().view, like }) {
  return `#${new URLSearchParams(Object.entries({ collection, view, like }).filter(([, value]) => value))}`;
}

/** Go somewhere, and wait until the page has followed. */
export function go(where) {
  if (link(where) !== location.hash) history.pushState(null, "", link(where));
  return follow();
}

/** Show the place in the address. Within one collection that needs no reply. */
export async function follow() {
  if (store.collection?.name === place().collection) emit("moved");
  else await refresh();
}

/**
 * Read the collections again. `change` says that this page changed the current one. If that was to one
 * `material`, it has that name, its name `now` (null if it is gone), and any `deletedImages`.
 */
export function refresh(change) {
  const next = () => read(change);
  reading = reading.then(next, next); // In turn, so that no older reply lands last and no change is lost.
  return reading;
}

async function read(change) {
  const wanted = place().collection;
  const [collections, demo] = await Promise.all([getAll("/collections"), get("/demo")]);
  const named = (name) => collections.find((each) => each.name === name);
  const collection = named(wanted) ?? named(localStorage.getItem("collection")) ?? collections[0] ?? null;
  const fields = collection ? await get(path(collection.name, "fields")) : [];
  if (place().collection !== wanted) return; // The user has gone elsewhere meanwhile.
  const before = { collection: store.collection, fields: store.fields };
  Object.assign(store, { collections, demo, collection, fields });
  if (collection) {
    localStorage.setItem("collection", collection.name);
    if (collection.name !== wanted) history.replaceState(null, "", link({}));
    if (collection.name !== before.collection?.name) emit("switched");
    else if (change || JSON.stringify(before) !== JSON.stringify({ collection, fields }))
      emit("changed", change ?? {});
  }
  emit("moved");
}

/** Gives a function that asks for `load`: now if `view` is showing, or else when it next is. */
export function whenShown(view, load) {
  let wanted = false;
  const attempt = () => {
    if (!wanted || !store.collection || place().view !== view) return;
    wanted = false;
    load();
  };
  on("moved", attempt);
  return () => {
    wanted = true;
    queueMicrotask(attempt); // After every listener has heard the event.
  };
}
