// The search view: by a photo, a part of it or each of its regions, or by a stored image.

import { call, get, newest, pause } from "./api.js";
import { offerBoundaries } from "./boundaries.js";
import { $, isPressed, onFiles, press } from "./dom.js";
import { editMaterial } from "./editor.js";
import { failure, report, toast } from "./feedback.js";
import { filter, onFilter } from "./filters.js";
import { onOptions, options } from "./options.js";
import { drawOutlines } from "./outlines.js";
import { openPhoto } from "./photo.js";
import { Region } from "./region.js";
import { showAnswer, showRanking, showScene, showSimilar } from "./results.js";
import { go, here, on, place, store, whenShown } from "./store.js";
import { drawSurface, surfaceDots } from "./surface.js";

const PAGE = 12;
const MOST_RESULTS = 1000;
const RESULTS_A_REGION = 4;
const SETTLE_MILLISECONDS = 120; // Held keys and typed digits make one search.

const [sceneButton, regionButton] = [$("#use-scene"), $("#use-region")];
const [opening, searching] = [newest(), newest()];
const region = new Region($("#stage"), regionButton, { onChange: () => searchAt(null), onTap: searchAt });
const search = whenShown("search", run);

let photo = null; // {files, url, width, height}
let like; // The stored image that is being searched by, in place of the photo.
let point = null; // Where the user tapped, as `x,y`.
let wanted = PAGE;

/** Search by these shots of one material. The first is shown. */
export async function searchBy(files, asScene = false) {
  const signal = opening();
  $("#choose-photo").setAttribute("aria-busy", true);
  $("#answer").setAttribute("aria-busy", true);
  try {
    setPhoto({ files, ...(await openPhoto(files[0], signal)) });
    press(sceneButton, asScene);
    await go({ view: "search" });
    searchAgain();
    scrollTo(0, 0);
  } catch (error) {
    report(error, (message) => toast(`${files[0].name}: ${message}`));
    if (!signal.aborted) $("#answer").setAttribute("aria-busy", false);
  }
  if (!signal.aborted) $("#choose-photo").setAttribute("aria-busy", false);
}

/** Search the surface at a point, or with null the marked rectangle, or else the likeliest surface. */
function searchAt(tapped) {
  point = tapped;
  if (point) region.clear();
  press(sceneButton, false);
  searchAgain();
}

function setPhoto(next) {
  if (photo) URL.revokeObjectURL(photo.url);
  photo = next;
  point = null;
  region.clear();
  forgetAnswer();
}

function forgetAnswer() {
  searching();
  showAnswer({ headline: "Searching…" });
  $("#more-results").hidden = true;
}

function searchAgain() {
  wanted = PAGE;
  search();
}

function hint() {
  if (isPressed(sceneButton)) return "The photo is split into its materials.";
  if (region.text && matchMedia("(pointer: coarse)").matches)
    return "Drag it or its corners. Tap Part to clear it.";
  if (region.text) return "Drag it, or use the arrow keys. Shift resizes; Escape clears.";
  const shots = photo.files.length > 1 ? `All ${photo.files.length} shots are searched together. ` : "";
  const mouse = matchMedia("(pointer: fine)").matches;
  return `${shots}${mouse ? "Click another surface to search it, or drag over a part." : "Tap another surface to search it."}`;
}

function drawStage() {
  const own = like ? null : photo;
  $("#invitation").hidden = Boolean(like || photo);
  $("#workbench").hidden = !(like || photo);
  for (const tool of [regionButton, sceneButton, $("#stage-hint")]) tool.hidden = !own;
  region.attach(own);
  offerBoundaries(own?.files[0] ?? null);
  drawOutlines(null);
  $("#dots").replaceChildren();
  press(regionButton, Boolean(region.text));
  if (own) $("#stage-hint").textContent = hint();
  const src = like ? here("images", like, "thumbnail") : photo?.url;
  if (src && src !== $("#photo").getAttribute("src"))
    Object.assign($("#photo"), { src, alt: like ? "The stored picture" : "Your photo" });
}

async function run() {
  const signal = searching();
  drawStage();
  if (!like && !photo) return;
  $("#answer").setAttribute("aria-busy", true);
  try {
    await pause(SETTLE_MILLISECONDS);
    signal.throwIfAborted();
    const found = await fetchAndShow({ ...options(), filter: filter(), k: wanted }, signal);
    $("#more-results").hidden =
      found < wanted || found >= Math.min(MOST_RESULTS, store.collection.materials - Boolean(like));
  } catch (error) {
    report(error, (message) => {
      showAnswer({ headline: "The search did not work" }, failure(message, run));
      $("#more-results").hidden = true;
    });
  }
  if (!signal.aborted) $("#answer").setAttribute("aria-busy", false);
}

/** A region or a point belongs to the shot that is shown, so with one the others are left out. */
const photoQuery = () => ({
  file: region.text || point ? photo.files.slice(0, 1) : photo.files,
  region: region.text,
  point,
});

function drawSurfaces({ surface, other_surfaces: others }) {
  if (region.text) return;
  drawSurface($("#outlines"), surface.area < 0.995 ? surface : null, photo);
  const choose = (chosen) => {
    regionButton.focus({ preventScroll: true }); // The dot is about to go.
    searchAt(chosen);
  };
  $("#dots").replaceChildren(...surfaceDots(others, photo, choose));
}

/** Gives how many materials were listed. */
async function fetchAndShow(fields, signal) {
  if (like) {
    const { material } = await get(here("images", like), {}, signal);
    const ranking = await get(here("images", like, "similar"), fields, signal);
    showSimilar(ranking, material);
    return ranking.results.length;
  }
  if (isPressed(sceneButton)) {
    const scene = await call("POST", here("identify"), {
      form: { ...fields, k: RESULTS_A_REGION, file: photo.files[0] },
      signal,
    });
    drawOutlines(scene);
    showScene(scene);
    return 0;
  }
  const ranking = await call("POST", here("search"), { form: { ...fields, ...photoQuery() }, signal });
  drawSurfaces(ranking);
  const isOneOfSeveral = ranking.other_surfaces.length && photo.files.length === 1;
  const mark = point ?? (isOneOfSeveral ? ranking.surface.point.join() : null);
  showRanking(ranking, () => editMaterial(null, { ...photoQuery(), mark }));
  return ranking.results.length;
}

regionButton.onclick = () => {
  if (region.text) region.clear();
  else region.begin();
  searchAt(null);
};

sceneButton.onclick = () => {
  region.clear();
  point = null;
  press(sceneButton, !isPressed(sceneButton));
  searchAgain();
};

$("#close-photo").onclick = () => {
  if (like) return go({});
  setPhoto(null);
  drawStage();
  $("#choose-photo").focus();
};

$("#more-results").onclick = () => {
  wanted = Math.min(3 * wanted, MOST_RESULTS);
  search();
};

$("#photo").onload = ({ target }) =>
  $("#stage").style.setProperty("--shape", target.naturalWidth / target.naturalHeight);

for (const input of [$("#photo-file"), $("#photo-camera")]) onFiles(input, searchBy);
onOptions(searchAgain);
onFilter(searchAgain);
on("changed", ({ deletedImages }) => (deletedImages?.includes(like) ? go({}) : search()));
on("switched", () => {
  forgetAnswer();
  searchAgain();
});
on("moved", () => {
  if (place().like === like) return;
  like = place().like;
  forgetAnswer();
  searchAgain();
  if (place().view === "search") queueMicrotask(() => scrollTo(0, 0)); // Once the view is showing.
});
