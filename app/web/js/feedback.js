// Tell the user what happened, and ask before what cannot be undone.

import { $, $$, el } from "./dom.js";

let toastTimer;

export function toast(text) {
  $("#toast").replaceChildren(el("p", {}, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("#toast").replaceChildren(), 3000 + 50 * text.length);
}

/** Show an error's message with `show`, unless the work was only overtaken. A bug goes to the console too. */
export function report(error, show = toast) {
  if (error.name === "AbortError") return;
  if (typeof error.code !== "string") console.error(error);
  show(error.message);
}

/** A message, with a button to try again. */
export function failure(message, retry) {
  return el(
    "div",
    { className: "notice bad" },
    el("p", {}, message),
    retry && el("button", { onclick: () => retry() }, "Try again"),
  );
}

/** Put a message into a form, and bring it into view. */
export function showFault(fault, text) {
  fault.replaceChildren(text);
  fault.scrollIntoView({ block: "center" });
}

/** Run `work` once at a time, with `button` marked busy. An error shows in the nearest form or dialog. */
export async function busy(button, work) {
  if (button.hasAttribute("aria-busy")) return;
  const fault = button.closest("form, dialog")?.querySelector(".fault");
  fault?.replaceChildren();
  button.setAttribute("aria-busy", true);
  try {
    await work();
  } catch (error) {
    report(error, fault ? (text) => showFault(fault, text) : toast);
  } finally {
    button.removeAttribute("aria-busy");
  }
}

export const onClick = (button, work) => button.addEventListener("click", () => busy(button, work));

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    busy($("button:not([type])", form), work);
  });
}

/** Open a dialog, and give its return value once it closes. */
export function openDialog(dialog) {
  $(".fault", dialog)?.replaceChildren();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", function closed() {
      if (dialog.open) return; // The event is late, and is of the last time that it was open.
      dialog.removeEventListener("close", closed);
      resolve(dialog.returnValue);
    }),
  );
}

export async function ask(title, detail, yes, kind = "danger") {
  $("#question-title").textContent = title;
  $("#question-detail").textContent = detail;
  Object.assign($("#question-yes"), { textContent: yes, className: kind });
  return (await openDialog($("#question"))) === "yes";
}

for (const button of $$("[data-closes]")) button.onclick = () => button.closest("dialog").close();
