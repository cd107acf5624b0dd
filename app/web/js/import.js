// Send a folder, a ZIP, loose pictures or a sheet to be planned. Nothing is imported until the plan is accepted.

import { call, SLOW } from "./api.js";
import { $, onFiles } from "./dom.js";
import { onClick, report, toast } from "./feedback.js";
import { JobRow } from "./jobs.js";
import { closePlan, showPlan } from "./plan.js";
import { bound, store } from "./store.js";
import { downloadZip } from "./vendor/client-zip.js";
import { count } from "./words.js";

// The service sheds a top folder that is named like its ZIP. What is inside then counts as it does for
// `texturefind import FOLDER`, even if that is a single subfolder.
const WRAPPER = "folder";

let shown = null; // The source whose plan is open: {pictures, sheet}
let adding = false; // Whether the files being chosen are to go with it.
let sending = 0;

export const isZip = ({ path }) => /\.zip$/i.test(path);
export const isSheet = ({ path }) => /\.([ct]sv|xls[xm]?|ods)$/i.test(path);

/** Plan the import of `[{path, file}]`, where a path starts with its folder's name, and an unreadable file is null. */
export function importEntries(entries, beside = {}) {
  const loose = entries.filter(({ path }) => !path.includes("/"));
  const sheets = loose.filter(isSheet);
  const pictures = entries.filter((entry) => !sheets.includes(entry));
  if (sheets.length > 1 || (loose.some(isZip) && pictures.length > 1))
    return toast("Import one ZIP or folder at a time, with at most one sheet.");
  return plan({
    pictures: pictures.length ? pictures : (beside.pictures ?? []),
    sheet: sheets[0]?.file ?? beside.sheet,
  });
}

/** The name of the folder that holds every entry, if one does. */
export function soleFolder(entries) {
  const top = entries[0]?.path.split("/")[0];
  return entries.length && entries.every(({ path }) => path.startsWith(`${top}/`)) ? top : null;
}

/** The pictures as one ZIP, and those that the browser could not read. */
async function pack(entries, row, signal) {
  if (!entries.length || (isZip(entries[0]) && !soleFolder(entries))) return { file: entries[0]?.file };
  const folder = soleFolder(entries);
  const unsent = [];
  async function* readable() {
    for (const [index, { path, file }] of entries.entries()) {
      if (signal.aborted) return;
      row.progress("Reading. Keep this page open.", index / entries.length);
      const [name, input] = [
        folder ? path.slice(folder.length + 1) : path,
        await file?.arrayBuffer().catch(() => null),
      ];
      if (input) yield { name: `${WRAPPER}/${name}`, input };
      else unsent.push({ file: name, detail: "The browser could not read it. Check that you may open it." });
    }
  }
  const archive = await downloadZip(readable()).blob();
  signal.throwIfAborted();
  return { file: new File([archive], `${WRAPPER}.zip`), unsent };
}

async function plan(source) {
  const { pictures, sheet } = source;
  const name =
    soleFolder(pictures) ?? (pictures.length === 1 ? pictures[0].path : count(pictures.length, "file"));
  const title = [pictures.length && name, sheet?.name].filter(Boolean).join(", with ");
  const [at, collection, stop] = [bound(), store.collection, new AbortController()];
  closePlan();
  const row = new JobRow(title, () => stop.abort());
  sending++;
  try {
    const { file, unsent = [] } = await pack(pictures, row, stop.signal);
    const onProgress = (share) =>
      row.progress(share < 1 ? "Uploading. Keep this page open." : "Planning…", share);
    onProgress(0);
    const form = { file, manifest: sheet, encoding: $("#encoding").value.trim() };
    const made = await call("POST", at("plans"), { form, onProgress, signal: stop.signal, ...SLOW });
    if (store.collection?.id !== collection.id)
      return row.end("Nothing was imported, because you opened another collection.");
    row.remove();
    shown = source;
    $("#add-sheet").hidden = made.layout !== "folders";
    $("#add-pictures").hidden = pictures.length > 0;
    showPlan(made, {
      at,
      title,
      unsent,
      folder: soleFolder(pictures) ?? (isZip({ path: name }) ? name.slice(0, -4) : ""),
    });
  } catch (error) {
    if (stop.signal.aborted) row.end("Cancelled. Nothing was imported.");
    else report(error, (message) => row.end(`Nothing was imported. ${message}`));
    if (error.message.includes("code page")) $("#encoding-choice").hidden = false;
  } finally {
    sending--;
  }
}

function chosen(files) {
  const entries = files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  importEntries(entries, adding ? shown : {});
}

for (const input of ["#import-folder", "#import-files", "#import-manifest"]) onFiles($(input), chosen);
$("[data-screen=import]").addEventListener("click", ({ target }) => {
  if (target.closest("[data-opens]")) adding = Boolean(target.closest("#plan"));
});

onClick($("#undo-import"), async () => {
  const [at, { id }] = [bound(), store.collection];
  const made = await call("POST", at("plans"), { form: { undo: true }, ...SLOW });
  $("#add-sheet").hidden = $("#add-pictures").hidden = true;
  if (store.collection?.id === id) showPlan(made, { at, title: "Undo the last import", unsent: [] });
});

addEventListener("beforeunload", (event) => sending && event.preventDefault());
