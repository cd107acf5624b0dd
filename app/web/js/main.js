// Start the page: sign in if need be, and show the screen that the address names.

import "./catalogue.js";
import "./collections.js";
import "./drop.js";
import "./duplicates.js";
import "./manage.js";
import "./samples.js";
import { ApiError, call, get } from "./api.js";
import { $, $$ } from "./dom.js";
import { failure, onClick, onSubmit, report } from "./feedback.js";
import { follow, link, on, place, refresh, store } from "./store.js";

const scrolled = new Map(); // screen -> how far, so that a look elsewhere keeps one's place in the catalogue
let signedIn = false;

function show(screen) {
  const before = $("[data-screen]:not([hidden])").dataset.screen;
  if (screen === before) return;
  scrolled.set(before, scrollY);
  for (const section of $$("[data-screen]")) section.hidden = section.dataset.screen !== screen;
  $("#tabs").hidden = $("#picker").hidden = !(signedIn && store.collection);
  scrollTo(0, scrolled.get(screen) ?? 0);
}

async function start() {
  try {
    const [session, descriptors] = [await get("/session"), await get("/descriptors")];
    Object.assign(store, { canWrite: session.can_write, descriptors });
    document.body.classList.toggle("read-only", !session.can_write);
    $("#sign-out").hidden = !session.key_required;
    signedIn = true;
    await refresh({});
  } catch (error) {
    if (error.code === "unauthorised") return;
    report(error, (message) => {
      $("#broken").replaceChildren(failure(message, start));
      show("broken");
    });
  }
}

on("moved", () => {
  if (!signedIn) return;
  const { view } = place();
  show(store.collection ? view : "welcome");
  document.title = store.collection ? `${store.collection.name} · texturefind` : "texturefind";
  for (const anchor of $$("a[data-view]")) anchor.href = link({ view: anchor.dataset.view });
  for (const tab of $$("#tabs a")) tab.setAttribute("aria-current", tab.dataset.view === view && "page");
  for (const span of $$("[data-collection-name]")) span.textContent = store.collection?.name;
  for (const notice of $$("[data-if-empty]")) notice.hidden = store.collection?.materials > 0;
});

document.addEventListener("unauthorised", () => {
  signedIn = false;
  $("#sign-out").hidden = true;
  for (const dialog of $$("dialog")) dialog.close();
  show("sign-in");
  $("#key").focus();
});

onSubmit($("#sign-in"), async () => {
  // A header can hold only ASCII, and a pasted key often has a stray space.
  const key = $("#key")
    .value.trim()
    .replace(/[^ -~]/g, "?");
  await call("POST", "/session", { headers: { Authorization: `Bearer ${key}` } });
  $("#key").value = "";
  await start();
  if (!$("[data-screen=sign-in]").hidden)
    throw new ApiError(
      "no_cookie",
      "The key is right, but the browser kept no cookie. Allow cookies for this site.",
    );
});

onClick($("#sign-out"), async () => {
  await call("DELETE", "/session");
  location.replace("/");
});

for (const button of $$("[data-opens]")) button.onclick = () => $(`#${button.dataset.opens}`).click();

// Someone else, or the command, may have changed the catalogue meanwhile.
addEventListener(
  "hashchange",
  () =>
    signedIn &&
    follow()
      .then(() => refresh())
      .catch(report),
);
document.addEventListener("visibilitychange", () => signedIn && !document.hidden && refresh().catch(report));

history.scrollRestoration = "manual";
start();
