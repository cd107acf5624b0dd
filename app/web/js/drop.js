// Take what is dropped or pasted anywhere on the page: a photo is searched, and a folder or ZIP imported.

import { go } from "./address.js";
import { newCollection } from "./collections.js";
import { $ } from "./dom.js";
import { report, toast } from "./feedback.js";
import { importEntries, isSheet, isZip, soleFolder } from "./import.js";
import { searchBy } from "./search.js";
import { store, view } from "./store.js";

const MOST_SHOTS = 16;

const promised = (start) => new Promise(start);
const isTaking = ({ types }) =>
  types.includes("Files") &&
  $("#tabs:not([hidden]), [data-screen=welcome]:not([hidden])") &&
  !$("dialog[open]");

/** The `{path, file}` of every file at or below a FileSystemEntry, but for hidden ones. */
async function walk(entry, path = entry.name) {
  if (entry.isFile) return [{ path, file: await promised(entry.file.bind(entry)).catch(() => null) }];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length;) {
    const shown = batch.filter(({ name }) => !name.startsWith("."));
    found.push(await Promise.all(shown.map((child) => walk(child, `${path}/${child.name}`))));
  }
  return found.flat(2).sort((one, other) => (one.path < other.path ? -1 : 1));
}

async function take({ items }) {
  // The items are readable only until the first await.
  const walks = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()])
    .map(([entry, file]) => (entry?.isDirectory ? walk(entry) : [{ path: file.name, file }]));
  const entries = (await Promise.all(walks)).flat();
  if (!entries.length) return toast("That folder is empty. Drop one that has pictures.");

  const arePhotos =
    entries.length <= MOST_SHOTS &&
    !entries.some((entry) => entry.path.includes("/") || isZip(entry) || isSheet(entry));
  const importing = store.collection && view() === "import";
  if (arePhotos && store.collection && !importing) return searchBy(entries.map(({ file }) => file));
  if (!store.canWrite) return toast("Your key is read-only, so it cannot import. Drop a photo to search.");
  if (importing || (await openImport(entries))) importEntries(entries);
}

/** Go to the import view, of a new collection if need be. Says whether the user agreed. */
async function openImport(entries) {
  const name = soleFolder(entries) ?? (entries.length === 1 ? entries[0].path : null);
  // The user's own pictures do not belong among the demo's.
  if (!store.collection || store.collection.name === store.demo.collection)
    return newCollection(name?.replace(/\.zip$/i, "") ?? "Catalogue");
  await go({ view: "import" });
  return true;
}

const highlight = (on) => document.body.classList.toggle("dropping", on);
const isForInput = ({ target }) => target.type === "file";

addEventListener("dragover", (event) => {
  if (isForInput(event) || !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault(); // Or the browser would leave the page to show the file.
  highlight(Boolean(isTaking(event.dataTransfer)));
});
addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
addEventListener("drop", (event) => {
  highlight(false);
  if (isForInput(event) || !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  if (isTaking(event.dataTransfer)) take(event.dataTransfer).catch(report);
});
addEventListener("paste", (event) => {
  // Text copied from a spreadsheet comes with a picture of itself.
  const isText = event.target.matches?.("input") && event.clipboardData.types.includes("text/plain");
  if (isText || !isTaking(event.clipboardData)) return;
  event.preventDefault();
  take(event.clipboardData).catch(report);
});
