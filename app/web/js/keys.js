// Make and revoke keys, and show the snippet that puts the search on a shop's site.

import { call, get } from "./api.js";
import { $, $$, el } from "./dom.js";
import { ask, onClick, onSubmit, openDialog, report } from "./feedback.js";
import { signInWith } from "./session.js";
import { store, view, watch } from "./store.js";

const [dialog, shown] = [$("#key-dialog"), $("#key-shown")];
const form = $("form", dialog);

const quoted = (text) => `"${text.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;

function snippet({ key, collections: [collection], fields }) {
  const link = fields.includes("handle") && !fields.includes("url") ? ' link="/products/{handle}"' : "";
  return (
    `<script src=${quoted(new URL("widget.js", location.href).href)} defer></script>\n` +
    `<texturefind-search collection=${quoted(collection)} key="${key}"${link}></texturefind-search>`
  );
}

function show(key) {
  $("h2", shown).textContent = key.public ? "Paste this into your site" : `The key “${key.name}”`;
  $(".hint", shown).textContent = key.public
    ? `It works on ${key.origins.join(" and ")}.`
    : "Keep it somewhere safe. It is shown only now.";
  $("textarea", shown).value = key.public ? snippet(key) : key.key;
  const closed = openDialog(shown);
  $("textarea", shown).select();
  return closed;
}

function row(key) {
  const access = key.public
    ? `Public, on ${key.origins.join(", ")}`
    : key.can_write
      ? "Read-write"
      : "Read-only";
  const details = [
    access,
    key.collections.join(", ") || "all collections",
    key.public && `shows ${["names", ...key.fields].join(", ")}`,
    key.filter && `only ${JSON.stringify(key.filter)}`,
  ];
  const revoke = el("button", { className: "quiet danger", "aria-label": `Revoke ${key.name}` }, "Revoke");
  onClick(revoke, async () => {
    if (
      !(await ask(
        `Revoke “${key.name}”?`,
        "Whoever uses it is shut out at once, even if that is you.",
        "Revoke",
      ))
    )
      return;
    await call("DELETE", `keys/${encodeURIComponent(key.name)}`);
    await load();
  });
  const again = key.public && el("button", { className: "quiet", onclick: () => show(key) }, "Snippet");
  return el(
    "li",
    { className: "row" },
    el("div", {}, el("b", {}, key.name), el("p", { className: "hint" }, details.filter(Boolean).join(" · "))),
    again,
    revoke,
  );
}

async function load() {
  $("#keys-panel").hidden = !store.managesKeys;
  if (store.managesKeys && view() === "manage")
    $("#keys").replaceChildren(...(await get("keys")).filter(({ revoked }) => !revoked).map(row));
}

function drawKind() {
  const isPublic = form.elements.kind.value === "public";
  $("#key-public").hidden = $("#key-public").disabled = !isPublic;
  $("#key-limit").hidden = isPublic;
}

function open(kind) {
  form.reset();
  form.elements.kind.value = kind;
  form.elements.title.value = kind === "public" ? "Website" : "";
  const chip = ({ name }) =>
    el(
      "label",
      {},
      el("input", { type: "checkbox", value: name, checked: ["price", "url", "handle"].includes(name) }),
      name,
    );
  $("#key-fields").replaceChildren(...store.fields.map(chip));
  drawKind();
  openDialog(dialog);
}

function readFilter(text) {
  try {
    return text.trim() ? JSON.parse(text) : null;
  } catch {
    throw Object.assign(new Error('The filter must be JSON, such as {"stock": {"gt": 0}}.'), {
      code: "invalid_request",
    });
  }
}

onSubmit(form, async () => {
  const { title, kind, origins, filter, limited } = form.elements;
  const json = { name: title.value, read_only: kind.value === "reader", public: kind.value === "public" };
  if (json.public || limited.checked) json.collections = [store.collection.name];
  if (json.public) {
    json.origins = origins.value
      .split(/[\s,]+/)
      .filter(Boolean)
      .map((url) => (url.includes("://") ? url : `https://${url}`));
    json.fields = $$("#key-fields :checked").map(({ value }) => value);
    json.filter = readFilter(filter.value);
  }
  // The first key locks the service, so its owner needs one too.
  const isOwners = !json.collections && !json.read_only;
  if (!store.keyRequired) {
    const own = await call("POST", "keys", { json: isOwners ? json : { name: "Owner" } });
    await signInWith(own.key);
    await show(own);
    if (isOwners) return finish();
  }
  const key = await call("POST", "keys", { json });
  await finish();
  show(key);
});

function finish() {
  dialog.close();
  return load();
}

form.elements.kind.onchange = drawKind;
$("#add-public-key").onclick = () => open("public");
$("#add-key").onclick = () => open("reader");
$("#copy-key").onclick = () => {
  $("textarea", shown).select();
  $("#copy-key").textContent = document.execCommand("copy") ? "Copied" : "Copy"; // The newer API needs HTTPS.
};
shown.addEventListener("close", () => ($("#copy-key").textContent = "Copy"));
watch(["view"], () => load().catch(report));
