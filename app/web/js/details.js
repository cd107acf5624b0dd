// The editor's rows of metadata, and the values that their text stands for.

import { ApiError, readNumber } from "./api.js";
import { el, icon } from "./dom.js";

const isWordList = (value) =>
  Array.isArray(value) && value.every((each) => typeof each === "string" && !each.includes(","));
const asText = (value) =>
  typeof value === "string" ? value : isWordList(value) ? value.join(", ") : JSON.stringify(value);

export function detailRow([field, value]) {
  const remove = {
    type: "button",
    className: "icon quiet",
    "aria-label": `Remove ${field || "this detail"}`,
  };
  const line = el(
    "div",
    { className: "detail" },
    el("input", { value: field, placeholder: "Field", "aria-label": "Field", list: "known-fields" }),
    el("input", {
      value: asText(value),
      placeholder: "Value",
      "aria-label": field ? `Value of ${field}` : "Value",
    }),
    el("button", { ...remove, onclick: () => line.remove() }, icon("close")),
  );
  // An input drops line breaks, so what it shows at first is what tells an untouched value.
  line.stored = { field, value, shown: line.children[1].value };
  return line;
}

/** What the rows hold at this moment. */
export const readDetails = (rows) =>
  [...rows.children].map(({ children, stored }) => ({
    field: children[0].value,
    text: children[1].value,
    stored,
  }));

/** What to merge into the metadata: only what the user changed, with null for what was removed. */
export async function typedChanges(details, before, fields, signal) {
  const changed = new Map(Object.keys(before).map((field) => [field, null]));
  for (const { field, text, stored } of details) {
    if (field === stored.field && text === stored.shown) changed.delete(field);
    else if (!text.trim()) continue;
    else if (!field.trim()) throw new ApiError("invalid_request", `Give “${text}” a field, such as finish.`);
    else if (text === stored.shown) changed.set(field.trim(), stored.value);
    else
      changed.set(field.trim(), await typed(field.trim(), text.trim(), stored.value ?? "", fields, signal));
  }
  return Object.fromEntries(changed);
}

/** Typed text takes the type that its field has already, so that a code such as 123 stays a word. */
async function typed(field, text, before, fields, signal) {
  if (isWordList(before) || (field === "tags" && !before))
    return text
      .split(",")
      .map((each) => each.trim())
      .filter(Boolean);
  const known = fields.find(({ name }) => name === field);
  const holdsWords = known?.least === null && known.values.some((value) => typeof value === "string");
  const number = holdsWords ? null : await readNumber(text, signal);
  if (number !== null) return number;
  if (typeof before !== "object" && (holdsWords || !/^(true|false)$/.test(text))) return text;
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiError(
      "invalid_request",
      `“${field}” holds JSON, which is now broken. Mend it, or remove the row.`,
    );
  }
}
