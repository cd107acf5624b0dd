// A control for each metadata field: chips for its words, and a range for its numbers.

import { amend, place } from "./address.js";
import { get, newest, readNumber } from "./api.js";
import { $, $$, el } from "./dom.js";
import { report } from "./feedback.js";
import { here, on, store, watch } from "./store.js";
import { plain } from "./words.js";

const MOST_CHIPS = 12;
let drawn; // The filter that the controls show.

/** The address's filter: field -> {in, gte, lte}. */
function wanted() {
  try {
    return new Map(Object.entries(JSON.parse(place().filter)));
  } catch {
    return new Map();
  }
}

export const filteredFields = () => [...wanted().keys()];

export const clearFilter = () => amend({ filter: null });

function want(field, tests) {
  const kept = Object.entries(tests).filter(([, value]) =>
    Array.isArray(value) ? value.length : value !== null,
  );
  const now = wanted();
  if (kept.length) now.set(field, Object.fromEntries(kept));
  else now.delete(field);
  drawn = now.size ? JSON.stringify(Object.fromEntries(now)) : undefined;
  amend({ filter: drawn, k: null });
}

function chips({ name, values }, index) {
  const chosen = () => wanted().get(name)?.in ?? [];
  const choose = (some, yes) =>
    want(name, { in: [...chosen().filter((other) => !some.includes(other)), ...(yes ? some : [])] });
  const chip = (value) => {
    const onchange = (event) => choose([value], event.target.checked);
    return el(
      "label",
      {},
      el("input", { type: "checkbox", checked: chosen().includes(value), onchange }),
      plain(value),
    );
  };
  const few = values.length <= MOST_CHIPS;
  const list = el(
    "div",
    { className: "chips" },
    [...new Set([...(few ? values : []), ...chosen()])].map(chip),
  );
  if (few) return [list];

  // The service lists only the commonest values at first, and is asked how it spells any other.
  const suggest = (some) => some.map((value) => el("option", { value: plain(value) }));
  const [suggestions, suggesting] = [el("datalist", { id: `values-${index}` }, suggest(values)), newest()];
  const lookUp = (contains, signal) => get(here("values"), { field: name, contains }, signal);
  const input = el("input", {
    list: suggestions.id,
    placeholder: "Type or pick a value",
    "aria-label": name,
  });
  input.oninput = () =>
    lookUp(input.value, suggesting()).then(
      (found) => suggestions.replaceChildren(...suggest(found)),
      () => null,
    );
  input.onchange = async () => {
    const text = input.value.trim();
    input.value = "";
    if (!text) return;
    const spellings = ((await lookUp(text).catch(report)) ?? []).filter(
      (value) => value.toLowerCase() === text.toLowerCase(),
    );
    choose(spellings.length ? spellings : [text], true);
    list.replaceChildren(...chosen().map(chip));
  };
  input.onkeydown = ({ key }) => key === "Enter" && input.onchange(); // Firefox may give Enter to the list.
  return [input, suggestions, list];
}

function range({ name, least, most }) {
  const bound = (test, label, limit) =>
    el("input", {
      inputMode: "decimal",
      placeholder: `${label} ${limit}`,
      "aria-label": `${name} ${label}`,
      value: wanted().get(name)?.[test] ?? "",
    });
  const [inputs, fault, reading] = [
    [bound("gte", "from", least), bound("lte", "to", most)],
    el("p", { className: "fault", role: "alert" }),
    newest(),
  ];
  async function oninput() {
    const [signal, texts] = [reading(), inputs.map(({ value }) => value.trim().replace(/(\d)[.,]$/, "$1"))];
    try {
      const [gte, lte] = await Promise.all(texts.map((text) => (text ? readNumber(text, signal) : null)));
      const odd = texts.find((text, at) => text && [gte, lte][at] === null);
      fault.textContent = odd ? `“${odd}” is not a number.` : "";
      if (!odd) want(name, { gte, lte });
    } catch (error) {
      report(error, (message) => (fault.textContent = message));
    }
  }
  return [el("div", { className: "pair", oninput }, inputs), fault];
}

function control(field, index) {
  const words = field.values.length || field.least === null ? chips(field, index) : [];
  const numbers = field.least !== null ? range(field) : [];
  const group = el("fieldset", {}, el("legend", {}, field.name), words, numbers);
  // A value is a word or a number, never both, so the newer kind of test replaces the other.
  group.oninput = ({ target }) => {
    for (const input of $$("input", group)) {
      if (target.inputMode) input.checked = false;
      else if (input.inputMode) input.value = "";
    }
  };
  return group;
}

function draw() {
  drawn = place().filter;
  $("#filters").hidden = !store.fields.length && !drawn;
  $("#filter-fields").replaceChildren(...store.fields.map(control));
}

$("#clear-filters").onclick = clearFilter;
on("switched", draw);
on("fields", () => document.activeElement.closest("#filter-fields") || draw());
watch(["filter"], ({ filter }) => {
  if (filter !== drawn) draw();
  for (const badge of $$(".count")) badge.textContent = wanted().size || "";
  $("#clear-filters").hidden = !filter;
});
