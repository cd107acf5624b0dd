// A control for each metadata field: chips for its words, and a range for its numbers.

import { $, $$, el } from "./dom.js";
import { on, store } from "./store.js";
import { plain } from "./words.js";

const MOST_CHIPS = 12;
const wanted = new Map(); // field -> {in, gte, lte}
let listener = () => {};

/** The filter as JSON, or null. */
export const filter = () => (wanted.size ? JSON.stringify(Object.fromEntries(wanted)) : null);

export const onFilter = (changed) => (listener = changed);

export function clearFilter() {
  wanted.clear();
  draw();
  listener();
}

function want(field, tests) {
  const kept = Object.entries(tests).filter(([, value]) =>
    Array.isArray(value) ? value.length : !Number.isNaN(value),
  );
  if (kept.length) wanted.set(field, Object.fromEntries(kept));
  else wanted.delete(field);
  drawCount();
  listener();
}

function drawCount() {
  for (const badge of $$(".count")) badge.textContent = wanted.size || "";
  $("#clear-filters").hidden = !wanted.size;
}

function chips({ name, values }, index) {
  const chosen = () => wanted.get(name)?.in ?? [];
  const choose = (value, yes) =>
    want(name, { in: [...chosen().filter((other) => other !== value), ...(yes ? [value] : [])] });
  const chip = (value) => {
    const onchange = (event) => choose(value, event.target.checked);
    return el(
      "label",
      {},
      el("input", { type: "checkbox", checked: chosen().includes(value), onchange }),
      plain(value),
    );
  };
  const few = values.length <= MOST_CHIPS;
  const shown = [...new Set([...(few ? values : []), ...chosen()])];
  const list = el("div", { className: "chips" }, shown.map(chip));
  if (few) return [list];

  // The service lists only the commonest values, so any other can be typed.
  const onchange = ({ target }) => {
    const value =
      values.find((known) => plain(known).toLowerCase() === target.value.trim().toLowerCase()) ??
      target.value.trim();
    target.value = "";
    if (value === "") return;
    choose(value, true);
    list.replaceChildren(...chosen().map(chip));
  };
  return [
    el("input", {
      list: `values-${index}`,
      placeholder: "Type or pick a value",
      "aria-label": name,
      onchange,
    }),
    el(
      "datalist",
      { id: `values-${index}` },
      values.map((value) => el("option", { value: plain(value) })),
    ),
    list,
  ];
}

function range({ name, least, most }) {
  const bound = (test, label, limit) =>
    el("input", {
      type: "number",
      step: "any",
      placeholder: `${label} ${limit}`,
      "aria-label": `${name} ${label}`,
      value: wanted.get(name)?.[test] ?? "",
    });
  const [from, to] = [bound("gte", "from", least), bound("lte", "to", most)];
  return el(
    "div",
    { className: "pair", oninput: () => want(name, { gte: from.valueAsNumber, lte: to.valueAsNumber }) },
    from,
    to,
  );
}

function control(field, index) {
  const words = field.values.length || field.least === null ? chips(field, index) : [];
  const numbers = field.least !== null && range(field);
  const group = el("fieldset", {}, el("legend", {}, field.name), words, numbers);
  if (words.length && numbers) {
    // A value is a word or a number, never both, so the newer kind of test replaces the other.
    group.onchange = ({ target }) => {
      for (const input of $$("input", group)) {
        if (target.type === "number") input.checked = false;
        else if (input.type === "number") input.value = "";
      }
    };
  }
  return group;
}

function draw() {
  for (const field of wanted.keys())
    if (!store.fields.some(({ name }) => name === field)) wanted.delete(field);
  $("#filters").hidden = !store.fields.length;
  $("#filter-fields").replaceChildren(...store.fields.map(control));
  drawCount();
}

$("#clear-filters").onclick = clearFilter;
on("changed", draw);
on("switched", () => {
  wanted.clear();
  draw();
});
