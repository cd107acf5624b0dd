// Sign in and out. The form lies over the page, so whatever was being typed is still there afterwards.

import { ApiError, call, get } from "./api.js";
import { $ } from "./dom.js";
import { onClick, onSubmit } from "./feedback.js";
import { forgetPhotos } from "./shelf.js";
import { store } from "./store.js";

const dialog = $("#sign-in");
let [wasSignedIn, needed, onSignedIn] = [false, false, null];

export const isSignedOut = () => needed;

/** Ask what the user may do. If that takes a key, this throws, and `again` is called once it has been given. */
export async function readSession(again) {
  onSignedIn = again;
  const session = await get("session");
  wasSignedIn = true;
  Object.assign(store, {
    canWrite: session.can_write,
    keyRequired: session.key_required,
    managesKeys: session.manages_keys,
  });
  document.body.classList.toggle("read-only", !session.can_write);
  $("#sign-out").hidden = !session.key_required;
}

/** Go on with the key that has just locked the service. */
export async function signInWith(key) {
  await call("POST", "session", { headers: { Authorization: `Bearer ${key}` } });
  needed = false;
  dialog.close();
  await readSession(onSignedIn);
}

document.addEventListener("unauthorised", ({ detail }) => {
  if (needed) return;
  needed = true;
  // A browser drops an expired cookie, and the service then sees only that there is none.
  const ended = wasSignedIn ? "Your session has ended. Sign in to go on." : "";
  $("#sign-in-reason").textContent = detail.includes("Sign in") ? detail : ended;
  $(".fault", dialog).replaceChildren();
  dialog.showModal();
});

dialog.onclose = () => needed && dialog.showModal();

onSubmit($("form", dialog), async () => {
  // A header can hold only ASCII, and a pasted key often has a stray space.
  const key = $("#key")
    .value.trim()
    .replace(/[^ -~]/g, "?");
  const because = (detail) => (error) => {
    throw error.code === "unauthorised" ? new ApiError(error.code, detail) : error;
  };
  await call("POST", "session", { headers: { Authorization: `Bearer ${key}` } }).catch(
    because("The key is wrong or revoked. Check it, or ask for a new one."),
  );
  await get("session").catch(
    because("The key is right, but the browser kept no cookie. Allow cookies here."),
  );
  [needed, $("#key").value] = [false, ""];
  dialog.close();
  await onSignedIn();
});

onClick($("#sign-out"), async () => {
  await call("DELETE", "session");
  await forgetPhotos();
  history.replaceState(null, "", location.pathname);
  location.reload();
});
