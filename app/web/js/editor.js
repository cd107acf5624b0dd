// Add a material, or change one's name and details and give it more pictures.

import { ApiError, call, get } from "./api.js";
import { detailRow, readDetails, typedChanges } from "./details.js";
import { $, el } from "./dom.js";
import { ask, onSubmit, openDialog, toast } from "./feedback.js";
import { bound, refresh, store } from "./store.js";
import { count } from "./words.js";

const MOST_SUGGESTED_ROWS = 6;

const dialog = $("#editor");
const form = $("form", dialog);
const rows = $("#editor-rows");
let current;

/** One opening of the editor. It writes only where it was opened, and knows what it has saved so far. */
class Edit {
  #stop = new AbortController();
  #sent = new Set();
  #names;
  #before;
  #joined = null;
  #saved = [];
  #saving = false;

  constructor(at, material, photo) {
    Object.assign(this, { at, material, photo, fields: store.fields });
    this.#before = material?.metadata ?? {};
    this.#names = material ? [material.name] : [];
  }

  /** Save values that were read from the form when the button was pressed. Calling it again finishes. */
  async save({ name, details, files }) {
    this.#saving = true;
    try {
      const metadata = await typedChanges(details, this.#before, this.fields, this.#stop.signal);
      if (this.material) await this.#change(name, metadata);
      else if (!(await this.#mayJoin(name))) return false;
      await this.#upload(this.material?.name ?? name, metadata, files);
      return true;
    } catch (error) {
      if (error instanceof ApiError && this.#saved.length)
        error.message = `${this.#report()} ${error.message}`;
      throw error;
    } finally {
      this.#saving = false;
      refresh().catch(() => null);
    }
  }

  close(finished) {
    this.#stop.abort();
    const unsure = this.#saving ? " What was being sent may have arrived too." : "";
    if (!finished && (this.#saving || this.#saved.length)) toast(`Stopped. ${this.#report()}${unsure}`);
  }

  #report() {
    const done = [...new Set(this.#saved)].map((each) =>
      each === "pictures" ? count(this.#sent.size, "picture") : each,
    );
    return done.length ? `Saved ${done.join(" and ")}.` : "Nothing was saved.";
  }

  #call = (method, url, options) => call(method, url, { ...options, signal: this.#stop.signal });

  /** A rename whose reply was lost may have happened, so the material is looked for under each name tried. */
  async #change(name, metadata) {
    for (const tried of this.#names) {
      const found = await this.#call("GET", this.at("materials", tried)).catch((error) => {
        if (error.code !== "not_found") throw error;
      });
      if (found?.id !== this.material.id) continue;
      this.#names = [...new Set([tried, name])];
      const json = { name, metadata };
      this.material = await this.#call("PATCH", this.at("materials", tried), { json });
      this.#names = [this.material.name];
      if (tried !== name || Object.keys(metadata).length) this.#saved.push("the details");
      return;
    }
    throw new ApiError("not_found", "Someone else has renamed or deleted this material. Open it again.");
  }

  async #mayJoin(name) {
    if (this.#joined === name) return true;
    const { items } = await get(this.at("images"), { material: name, limit: 1 }, this.#stop.signal);
    const question = [
      `“${name}” is here already`,
      "Add the pictures and details to it?",
      "Add to it",
      "primary",
    ];
    if (items.length && !(await ask(...question))) return false;
    this.#joined = name;
    return true;
  }

  async #upload(name, metadata, files) {
    const refused = [];
    for (const file of files.filter((each) => !this.#sent.has(each))) {
      const details = this.material ? null : JSON.stringify(metadata);
      const fields = { file, material: name, region: this.photo?.region, metadata: details };
      try {
        const { id } = await this.#call("POST", this.at("images"), { form: fields });
        if (this.photo?.mark)
          await this.#call("PATCH", this.at("images", id), { json: { mark: this.photo.mark } });
      } catch (error) {
        if (!["not_a_picture", "unusable_picture", "too_large"].includes(error.code)) throw error;
        refused.push(`${file.name}: ${error.message}`);
        continue;
      }
      this.#sent.add(file);
      this.#saved.push("pictures");
      this.material ??= await this.#call("GET", this.at("materials", name)); // From now on, it is edited.
      this.#names = [this.material.name];
    }
    if (refused.length) throw new ApiError("not_a_picture", refused.join(" "));
  }
}

async function open(edit, title) {
  const { material, photo } = (current = edit);
  form.reset();
  $("button:not([type])", form).removeAttribute("aria-busy");
  $("#editor-title").textContent = title;
  $("#editor-pictures").hidden = Boolean(photo);
  form.elements.pictures.required = !material && !photo;
  form.elements.material.value = material?.name ?? "";
  $("#known-fields").replaceChildren(...store.fields.map(({ name }) => el("option", { value: name })));
  const suggested = store.fields.slice(0, MOST_SUGGESTED_ROWS).map(({ name }) => [name, ""]);
  rows.replaceChildren(...(material ? Object.entries(material.metadata) : suggested).map(detailRow));
  edit.close((await openDialog(dialog)) === "saved");
  return edit.material?.name;
}

/** Edit a Material of the collection at `at`. Gives the name that it has afterwards. */
export const editMaterial = (at, material) => open(new Edit(at, material, null), "Edit material");

/** Add a material, perhaps of a search's `{file, region, mark}`. */
export const addMaterial = (photo = null) =>
  open(new Edit(bound(), null, photo), photo ? "Add this photo as a material" : "Add a material");

onSubmit(form, async () => {
  const [edit, name] = [current, form.elements.material.value.trim()];
  const isNew = !edit.material;
  if (
    !(await edit.save({
      name,
      details: readDetails(rows),
      files: edit.photo?.file ?? [...form.elements.pictures.files],
    }))
  )
    return;
  dialog.close("saved");
  if (isNew) toast(`Added “${name}”.`);
});

$("#add-row").onclick = () => rows.appendChild(detailRow(["", ""])).firstChild.focus();
