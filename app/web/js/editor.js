// Add a material, or change one's name and details and give it more pictures.

import { ApiError, call, get } from "./api.js";
import { $, el, icon } from "./dom.js";
import { ask, onSubmit, openDialog, toast } from "./feedback.js";
import { here, refresh, store } from "./store.js";

const MOST_SUGGESTED_ROWS = 6;

const dialog = $("#editor");
const form = $("form", dialog);
const rows = $("#editor-rows");
let material, photo;

/** Edit a Material, or with null add one, perhaps of a search's `{file, region, mark}`. Gives an edited one's name. */
export async function editMaterial(existing, searchedPhoto) {
  [material, photo] = [existing, searchedPhoto];
  form.reset();
  $("#editor-title").textContent = material
    ? "Edit material"
    : photo
      ? "Add this photo as a material"
      : "Add a material";
  $("#editor-pictures").hidden = Boolean(photo);
  form.elements.pictures.required = !material && !photo;
  form.elements.material.value = material?.name ?? "";
  $("#known-fields").replaceChildren(...store.fields.map(({ name }) => el("option", { value: name })));
  const suggested = store.fields.slice(0, MOST_SUGGESTED_ROWS).map(({ name }) => [name, ""]);
  rows.replaceChildren(...(material ? Object.entries(material.metadata) : suggested).map(row));
  await openDialog(dialog);
  return material?.name;
}

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function row([field, value]) {
  const line = el(
    "div",
    { className: "detail" },
    el("input", { value: field, placeholder: "Field", "aria-label": "Field", list: "known-fields" }),
    el("input", {
      value: asText(value),
      placeholder: "Value",
      "aria-label": field ? `Value of ${field}` : "Value",
    }),
    el(
      "button",
      {
        type: "button",
        className: "icon quiet",
        "aria-label": `Remove ${field || "this detail"}`,
        onclick: () => line.remove(),
      },
      icon("close"),
    ),
  );
  // An input drops line breaks, so what it shows at first is what tells an untouched value.
  line.stored = { field, value, shown: line.children[1].value };
  return line;
}

/** Typed text takes the type that its field has already, so that a code such as 123 stays a word. */
async function typed(field, text, before) {
  const known = store.fields.find(({ name }) => name === field);
  const holdsWords = known?.least === null && known.values.some((value) => typeof value === "string");
  const { number } = holdsWords || text.length > 100 ? { number: null } : await get("/number", { text });
  if (number !== null) return number;
  if (typeof before === "object" || (!holdsWords && /^(true|false)$/.test(text))) {
    try {
      return JSON.parse(text);
    } catch {
      throw new ApiError(
        "invalid_request",
        `“${field}” holds JSON, which is now broken. Mend it, or remove the row.`,
      );
    }
  }
  return text;
}

/** What to merge into the metadata: only what differs, with null for what was removed. */
async function changes() {
  const changed = new Map(Object.keys(material?.metadata ?? {}).map((field) => [field, null]));
  for (const { children, stored } of rows.children) {
    const [field, text] = [children[0].value, children[1].value];
    if (field === stored.field && text === stored.shown) changed.delete(field);
    else if (!text.trim()) continue;
    else if (!field.trim()) throw new ApiError("invalid_request", `Give “${text}” a field, such as finish.`);
    else
      changed.set(
        field.trim(),
        text === stored.shown ? stored.value : await typed(field.trim(), text.trim(), stored.value ?? ""),
      );
  }
  return Object.fromEntries(changed);
}

async function mayJoin(name) {
  const { items } = await get(here("images"), { material: name, limit: 1 });
  return (
    !items.length ||
    ask(`“${name}” is here already`, "Add the pictures and details to it?", "Add to it", "primary")
  );
}

onSubmit(form, async () => {
  const [before, metadata] = [material?.name, await changes()];
  let name = form.elements.material.value.trim();
  if (material)
    ({ name } = material = await call("PATCH", here("materials", before), { json: { name, metadata } }));
  else if (!(await mayJoin(name))) return;
  try {
    for (const file of photo?.file ?? form.elements.pictures.files) {
      const fields = {
        file,
        material: name,
        region: photo?.region,
        metadata: material ? null : JSON.stringify(metadata),
      };
      const { id } = await call("POST", here("images"), { form: fields }).catch((error) => {
        throw new ApiError(error.code, `${file.name}: ${error.message}`);
      });
      if (photo?.mark) await call("PATCH", here("images", id), { json: { mark: photo.mark } });
    }
  } finally {
    await refresh(before ? { material: before, now: name } : {});
  }
  dialog.close();
  if (!before) toast(`Added “${name}”.`);
});

$("#add-row").onclick = () => rows.appendChild(row(["", ""])).firstChild.focus();
