// Start the page, show the screen that the address names, and keep it up to date.

import "./catalogue.js";
import "./collections.js";
import "./drop.js";
import "./duplicates.js";
import "./history.js";
import "./keys.js";
import "./look.js";
import "./manage.js";
import "./samples.js";
import { leadTo, restoreScroll } from "./address.js";
import { get } from "./api.js";
import { $, $$ } from "./dom.js";
import { failure, report } from "./feedback.js";
import { isSignedOut, readSession } from "./session.js";
import { on, refresh, store, view } from "./store.js";

const POLL_MILLISECONDS = 10_000;
const scrolled = new Map(); // screen -> how far, so that a look elsewhere keeps one's place in the catalogue
let checking = false;

function show(screen) {
  const before = $("[data-screen]:not([hidden])").dataset.screen;
  if (screen === before) return;
  scrolled.set(before, scrollY);
  for (const section of $$("[data-screen]")) section.hidden = section.dataset.screen !== screen;
  $("#tabs").hidden = $("#picker").hidden = !store.collection;
  scrollTo(0, scrolled.get(screen) ?? 0);
}

async function start() {
  try {
    await readSession(start);
    store.descriptors = await get("descriptors");
    await refresh();
  } catch (error) {
    if (error.code === "unauthorised") return;
    if (store.collections) return report(error);
    report(error, (message) => {
      $("#broken").replaceChildren(failure(message, start));
      show("broken");
    });
  }
}

/** Someone else, or the command, may have changed the catalogue. And the service may have gone, or come back. */
async function check() {
  if (checking || isSignedOut() || !store.collections || document.hidden) return;
  checking = true;
  const error = await refresh().then(
    () => null,
    (reason) => reason,
  );
  checking = false;
  $("#offline").hidden = !error || error.code === "unauthorised" || error.code === "not_found";
  if (error) return;
  for (const image of $$("img.broken")) {
    image.classList.remove("broken");
    image.src = image.getAttribute("src");
  }
}

function closeDialogs() {
  for (const dialog of $$("dialog:not(#sign-in, #material-dialog)")) dialog.close();
}

on("moved", (travelled) => {
  show(store.collection ? view() : "welcome");
  document.title = store.collection ? `${store.collection.name} · texturefind` : "texturefind";
  for (const anchor of $$("a[data-view]")) leadTo(anchor, { view: anchor.dataset.view });
  for (const tab of $$("#tabs a")) tab.setAttribute("aria-current", tab.dataset.view === view() && "page");
  for (const span of $$("[data-collection-name]")) span.textContent = store.collection?.name;
  for (const notice of $$("[data-if-empty]")) notice.hidden = store.collection?.materials > 0;
  if (!travelled) return;
  closeDialogs();
  restoreScroll();
});
on("switched", () => {
  for (const dialog of $$("dialog[data-bound]")) dialog.close();
  queueMicrotask(check);
});

for (const button of $$("[data-opens]")) button.onclick = () => $(`#${button.dataset.opens}`).click();
$("#tabs").addEventListener("click", check);
for (const name of ["visibilitychange", "missing"]) document.addEventListener(name, check);
document.addEventListener(
  "error",
  ({ target }) => target.localName === "img" && target.classList.add("broken"),
  true,
);
addEventListener("online", check);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
setInterval(check, POLL_MILLISECONDS);
start();
