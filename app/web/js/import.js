// Send a folder, a ZIP or loose pictures to be imported, with a CSV manifest if one was chosen.

import { path, upload } from "./api.js";
import { $, onFiles } from "./dom.js";
import { report } from "./feedback.js";
import { JobRow } from "./jobs.js";
import { on, store } from "./store.js";
import { downloadZip } from "./vendor/client-zip.js";
import { count } from "./words.js";

// The service sheds a top folder that is named like its ZIP. What is inside then counts as it does for
// `texturefind import FOLDER`, even if that is a single subfolder.
const WRAPPER = "folder";

let manifest = null;
let sending = 0;

export const isZip = ({ path }) => /\.zip$/i.test(path);
export const isSheet = ({ path }) => /\.[ct]sv$/i.test(path);

function useManifest(file) {
  manifest = file;
  $("#manifest-name").textContent = file ? `${file.name} will be used.` : "";
  $("#drop-manifest").hidden = !file;
}

/** Import `[{path, file}]`, where a path starts with its folder's name, and an unreadable file is null. */
export function importEntries(entries) {
  const loose = entries.filter(({ path }) => !path.includes("/"));
  const [archives, sheet] = [loose.filter(isZip), loose.find(isSheet)];
  let rest = entries.filter((entry) => !archives.includes(entry));
  // A CSV beside a ZIP or a folder is its manifest. Among other files, it is part of their folder.
  const others = rest.filter((entry) => entry !== sheet);
  if (sheet && (!others.length || soleFolder(others))) {
    useManifest(sheet.file);
    rest = others;
  }

  for (const { file } of archives) send(file.name, () => ({ file }));
  const folder = soleFolder(rest);
  const inside = rest.map(({ path, file }) => ({
    path: `${WRAPPER}/${folder ? path.slice(folder.length + 1) : path}`,
    file,
  }));
  if (rest.length) send(folder ?? count(rest.length, "file"), (row, signal) => pack(inside, row, signal));
}

/** The name of the folder that holds every entry, if one does. */
export function soleFolder(entries) {
  const top = entries[0]?.path.split("/")[0];
  return entries.length && entries.every(({ path }) => path.startsWith(`${top}/`)) ? top : null;
}

async function pack(entries, row, signal) {
  const detail = "The browser could not read it. Check that it is on this disk and that you may open it.";
  const unsent = [];
  async function* readable() {
    for (const [index, { path, file }] of entries.entries()) {
      if (signal.aborted) return;
      row.progress("Reading. Keep this page open.", index / entries.length);
      const input = await file?.arrayBuffer().catch(() => null);
      if (input) yield { name: path, input };
      else unsent.push({ file: path.slice(WRAPPER.length + 1), detail });
    }
  }
  const archive = await downloadZip(readable()).blob();
  signal.throwIfAborted();
  return { file: new File([archive], `${WRAPPER}.zip`), unsent };
}

async function send(title, prepare) {
  const [url, sheet, stop] = [path(store.collection.name, "imports"), manifest, new AbortController()];
  const row = new JobRow(sheet ? `${title}, with ${sheet.name}` : title, () => stop.abort());
  sending++;
  try {
    const { file, unsent } = await prepare(row, stop.signal);
    const megabytes = (share) => Math.ceil((share * file.size) / 1e6).toLocaleString("en");
    const onProgress = (share) =>
      row.progress("Uploading. Keep this page open.", share, `${megabytes(share)} of ${megabytes(1)} MB`);
    onProgress(0);
    const job = await upload(url, { file, manifest: sheet }, onProgress, stop.signal);
    // The CSV stays chosen until it has done its work, so that a second try cannot go without it.
    row.follow(job, unsent).then((state) => state === "done" && manifest === sheet && useManifest(null));
  } catch (error) {
    if (stop.signal.aborted) row.end("Cancelled before it was sent.");
    else report(error, (message) => row.end(`Nothing was imported. ${message}`));
  } finally {
    sending--;
  }
}

const chosen = (files) =>
  importEntries(files.map((file) => ({ path: file.webkitRelativePath || file.name, file })));

onFiles($("#import-folder"), chosen);
onFiles($("#import-files"), chosen);
onFiles($("#import-manifest"), ([file]) => useManifest(file));
$("#drop-manifest").onclick = () => useManifest(null);
on("switched", () => useManifest(null));
addEventListener("beforeunload", (event) => sending && event.preventDefault());
