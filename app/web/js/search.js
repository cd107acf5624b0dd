// The search view: by a photo, a part of it or each of its regions, by a stored image, or by words.

import { amend, go, place, restoreScroll } from "./address.js";
import { call, get, newest, pause } from "./api.js";
import { offerBoundaries } from "./boundaries.js";
import { $, onFiles, press } from "./dom.js";
import { addMaterial } from "./editor.js";
import { failure, report, toast } from "./feedback.js";
import { options } from "./options.js";
import { drawOutlines } from "./outlines.js";
import { openPhoto } from "./photo.js";
import { Region } from "./region.js";
import { showAnswer, showRanking, showScene, showSimilar, showWorded } from "./results.js";
import { keepPhoto, keptPhoto } from "./shelf.js";
import { here, on, store, watch, whenShown } from "./store.js";
import { drawSurface, surfaceDots } from "./surface.js";

const PAGE = 12;
const MOST_RESULTS = 1000;
const RESULTS_A_REGION = 4;
const SETTLE_MILLISECONDS = 120; // Held keys and typed digits make one search.
const UNMARKED = { point: null, region: null, scene: null, k: null };

const [sceneButton, regionButton] = [$("#use-scene"), $("#use-region")];
const [opening, searching] = [newest(), newest()];
const region = new Region($("#stage"), regionButton, {
  onChange: () => amend({ ...UNMARKED, region: region.text }),
  onTap: (point) => amend({ ...UNMARKED, point }),
});
const search = whenShown("search", run);
let isNew = false; // Only the first search by a photo or by words goes into the history, and not each refinement.
let photo = null; // {id, files, url, width, height}

/** Search by these shots of one material. The first is shown. */
export async function searchBy(files, asScene = false) {
  const signal = opening();
  $("#choose-photo").setAttribute("aria-busy", true);
  try {
    const opened = await openPhoto(files[0], signal);
    const id = await keepPhoto(files);
    signal.throwIfAborted();
    setPhoto({ id, files, ...opened });
    isNew = true;
    await go({
      ...UNMARKED,
      view: "search",
      photo: id,
      like: null,
      text: null,
      scene: asScene ? "yes" : null,
    });
    scrollTo(0, 0);
  } catch (error) {
    report(error, (message) => toast(`${files[0].name}: ${message}`));
  }
  if (!signal.aborted) $("#choose-photo").setAttribute("aria-busy", false);
}

function setPhoto(next) {
  if (photo) URL.revokeObjectURL(photo.url);
  photo = next;
}

/** Open the photo that the address names. Says whether this browser still has it. */
async function recall(id, signal) {
  const files = await keptPhoto(id);
  signal.throwIfAborted();
  if (files) setPhoto({ id, files, ...(await openPhoto(files[0], signal)) });
  return Boolean(files);
}

function hint() {
  if (place().scene) return "The photo is split into its materials.";
  if (region.text && matchMedia("(pointer: coarse)").matches)
    return "Drag it or its corners. Tap Part to clear it.";
  if (region.text) return "Drag it, or use the arrow keys. Shift resizes; Escape clears.";
  const shots = photo.files.length > 1 ? `All ${photo.files.length} shots are searched together. ` : "";
  const mouse = matchMedia("(pointer: fine)").matches;
  return `${shots}${mouse ? "Click another surface to search it, or drag over a part." : "Tap another surface to search it."}`;
}

function drawStage() {
  const now = place();
  const own = !now.like && now.photo && now.photo === photo?.id ? photo : null;
  const isPictured = Boolean(now.like || now.photo);
  $("#invitation").hidden = isPictured || Boolean(now.text);
  $("#workbench").hidden = !$("#invitation").hidden;
  $("#workbench").classList.toggle("wordy", !isPictured);
  $("#text").placeholder = isPictured ? "Add words, such as “in green”" : "A name, a code, a colour…";
  for (const tool of [regionButton, sceneButton, $("#stage-hint")]) tool.hidden = !own;
  region.attach(own);
  if (region.text !== (now.region ?? null)) region.show(now.region);
  offerBoundaries(own?.files[0] ?? null);
  drawOutlines(null);
  $("#dots").replaceChildren();
  press(regionButton, Boolean(region.text));
  press(sceneButton, Boolean(now.scene));
  if (own) $("#stage-hint").textContent = hint();
  const src = now.like ? here("images", now.like, "thumbnail") : own?.url;
  if (src && src !== $("#photo").getAttribute("src"))
    Object.assign($("#photo"), { src, alt: now.like ? "The stored picture" : "Your photo" });
}

async function run() {
  const [signal, now] = [searching(), place()];
  const [k, isFirst] = [Math.min(Number(now.k) || PAGE, MOST_RESULTS), !$("#results .card")];
  drawStage();
  if (!now.like && !now.photo && !now.text) return;
  $("#answer").setAttribute("aria-busy", true);
  try {
    if (!now.like && now.photo && now.photo !== photo?.id) {
      if (!(await recall(now.photo, signal))) {
        toast("That photo is not kept in this browser. Choose it again.");
        return amend({ ...UNMARKED, photo: null });
      }
      drawStage();
    }
    await pause(SETTLE_MILLISECONDS);
    signal.throwIfAborted();
    const found = await fetchAndShow(now, { ...options(), text: now.text, filter: now.filter, k }, signal);
    isNew = false;
    $("#more-results").hidden =
      found < k || found >= Math.min(MOST_RESULTS, store.collection.materials - Boolean(now.like));
    if (isFirst) restoreScroll();
  } catch (error) {
    report(error, (message) => {
      showAnswer({ headline: "The search did not work" }, failure(message, run));
      $("#more-results").hidden = true;
    });
  }
  if (!signal.aborted) $("#answer").setAttribute("aria-busy", false);
}

function drawSurfaces({ surface, other_surfaces: others }) {
  if (region.text) return;
  drawSurface($("#outlines"), surface.area < 0.995 ? surface : null, photo);
  const choose = (point) => {
    regionButton.focus({ preventScroll: true }); // The dot is about to go.
    amend({ ...UNMARKED, point });
  };
  const wording = "Search this surface instead ({share}% of the photo)";
  $("#dots").replaceChildren(...surfaceDots(others, photo, wording, choose));
}

/** Gives how many materials were listed. */
async function fetchAndShow({ like, scene, point, region, photo: photoId, text }, fields, signal) {
  if (!like && !photoId) {
    const ranking = await call("POST", here("search"), { form: { ...fields, remember: isNew }, signal });
    showWorded(ranking, text, false);
    return ranking.results.length;
  }
  if (like) {
    const { material } = await get(here("images", like), {}, signal);
    const ranking = await get(here("images", like, "similar"), fields, signal);
    if (text) showWorded(ranking, text, true);
    else showSimilar(ranking, material);
    return ranking.results.length;
  }
  if (scene) {
    const form = { ...fields, k: RESULTS_A_REGION, file: photo.files[0], remember: isNew };
    const parts = await call("POST", here("identify"), { form, signal });
    drawOutlines(parts);
    showScene(parts);
    return 0;
  }
  // A region or a point belongs to the shot that is shown, so with one the others are left out.
  const query = { file: region || point ? photo.files.slice(0, 1) : photo.files, region, point };
  const ranking = await call("POST", here("search"), {
    form: { ...fields, ...query, remember: isNew },
    signal,
  });
  drawSurfaces(ranking);
  const isOneOfSeveral = ranking.other_surfaces.length && photo.files.length === 1;
  const mark = point ?? (isOneOfSeveral ? ranking.surface.point.join() : null);
  if (text) showWorded(ranking, text, true);
  else showRanking(ranking, () => addMaterial({ ...query, mark }));
  return ranking.results.length;
}

regionButton.onclick = () => {
  if (region.text) region.clear();
  else region.begin();
  amend({ ...UNMARKED, region: region.text });
};
sceneButton.onclick = () => amend({ ...UNMARKED, scene: place().scene ? null : "yes" });

$("#close-photo").onclick = async () => {
  await go(place().like ? { like: null, k: null } : { ...UNMARKED, photo: null });
  $(place().photo ? "#close-photo" : "#choose-photo").focus();
};

$("#more-results").onclick = () => amend({ k: Math.min(3 * (Number(place().k) || PAGE), MOST_RESULTS) });
$("#photo").onload = ({ target }) =>
  $("#stage").style.setProperty("--shape", target.naturalWidth / target.naturalHeight);

$("#words").onsubmit = (event) => {
  event.preventDefault();
  isNew = true;
  go({ text: $("#text").value.trim(), k: null });
};
$("#text").oninput = ({ target }) => !target.value && place().text && go({ text: null, k: null });
watch(["text"], () => ($("#text").value = place().text ?? ""));

for (const input of [$("#photo-file"), $("#photo-camera")]) onFiles(input, searchBy);
on("changed", search);
watch(["photo", "like"], () => {
  searching();
  showAnswer({ headline: "Searching…" });
  $("#more-results").hidden = true;
});
watch(
  ["photo", "like", "point", "region", "scene", "text", "filter", "colour", "descriptor", "metric", "k"],
  search,
);
