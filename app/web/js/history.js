// What was searched for: how much of it was found, what was most wanted, and each search.

import { amend, go, place } from "./address.js";
import { call, get, newest } from "./api.js";
import { $, el } from "./dom.js";
import { ask, failure, onClick, report, toast } from "./feedback.js";
import { askMaterial } from "./merging.js";
import { bound, here, on, refresh, store, view, watch } from "./store.js";
import { count } from "./words.js";

const PAGE = 30;
const VERDICTS = { found: "Found", possibly: "Possibly", absent: "Nothing found" };

const [list, more, days, only, keep] = [
  "#searches",
  "#more-searches",
  "#history-days",
  "#history-only",
  "#photo-days",
].map((id) => $(id));
const loading = newest();

const period = () => ({ days: place().days ?? 30, customers: place().only === "customers" });
const selection = () => ({
  ...period(),
  absent: place().only === "absent",
  with_photos: place().only === "photos",
});
const opener = (material) => el("button", { className: "quiet", onclick: () => go({ material }) }, material);

function drawSummary({ searches, found, absent, chosen, wanted }) {
  const share = (part) => (searches ? `${Math.round((100 * part) / searches)}%` : "–");
  const figures = [
    [searches.toLocaleString("en"), "searches"],
    [share(found), "found"],
    [share(chosen), "led to a choice"],
    [share(absent), "found nothing"],
  ];
  $("#history-figures").replaceChildren(
    ...figures.map(([figure, what]) => el("li", { className: "panel" }, el("b", {}, figure), ` ${what}`)),
  );
  $("#wanted-panel").hidden = !wanted.length;
  $("#wanted").replaceChildren(
    ...wanted.map(({ material, searches, chosen }) =>
      el(
        "li",
        {},
        opener(material),
        el("span", { className: "hint" }, `${searches} sought, ${chosen} chosen`),
      ),
    ),
  );
}

function row({
  id,
  created,
  by_customer: byCustomer,
  with_photo: withPhoto,
  text,
  verdict,
  results,
  chosen,
  photo_kept: kept,
}) {
  const when = new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const asked = [withPhoto && "A photo", text && `“${text}”`].filter(Boolean).join(" and ");
  const outcome = chosen
    ? `Chose ${chosen}`
    : verdict === "absent"
      ? VERDICTS.absent
      : `${VERDICTS[verdict] ?? "Nearest:"} ${results[0]}`;
  const src = here("searches", id, "photo");
  const add = kept && el("button", { className: "writes" }, "Add to a material");
  if (add)
    onClick(add, async () => {
      const hint = "It will help searches to find that material, and is never shown to customers.";
      const question = { title: "Add this photo", hint, verb: "Add", suggestion: chosen ?? results[0] };
      const name = await askMaterial(question, (at, material) =>
        call("POST", at("searches", id, "confirm"), { json: { material } }),
      );
      if (!name) return;
      toast(`Added to “${name}”.`);
      await Promise.all([load(), refresh()]);
    });
  return el(
    "li",
    { className: "row" },
    kept && el("a", { href: src, target: "_blank" }, el("img", { loading: "lazy", alt: "The photo", src })),
    el(
      "div",
      {},
      el("b", {}, outcome),
      el("p", { className: "hint" }, [asked, byCustomer ? "a customer" : "staff", when].join(" · ")),
    ),
    add,
  );
}

async function load(cursor) {
  const signal = loading();
  [days.value, only.value] = [period().days, place().only ?? ""];
  $("#export-searches").href = `${here("searches", "export")}?${new URLSearchParams(selection())}`;
  try {
    const page = await get(here("searches"), { ...selection(), limit: PAGE, cursor }, signal);
    if (!cursor) drawSummary(await get(here("searches", "summary"), period(), signal));
    list[cursor ? "append" : "replaceChildren"](...page.items.map(row));
    $("#history-note").textContent = list.children.length ? "" : "There are no such searches yet.";
    Object.assign(more, { hidden: !page.next, onclick: () => load(page.next) });
  } catch (error) {
    report(error, (message) => $("#history-note").replaceChildren(failure(message, () => load(cursor))));
  }
}

function drawKeeping() {
  const { photo_days: kept } = store.collection;
  const choices = [...new Set([0, 7, 30, 90, kept])].sort((one, other) => one - other);
  keep.replaceChildren(
    ...choices.map((value) =>
      el("option", { value, selected: value === kept }, value ? `For ${count(value, "day")}` : "Not at all"),
    ),
  );
}

keep.onchange = async () => {
  const [at, wanted] = [bound(), Number(keep.value)];
  try {
    if (
      wanted >= store.collection.photo_days ||
      (await ask("Keep photos for less long?", "Older ones are deleted at once.", "Delete them"))
    )
      await call("PATCH", at(), { json: { photo_days: wanted } });
    await Promise.all([refresh(), load()]);
  } catch (error) {
    report(error);
  }
  drawKeeping();
};
days.onchange = () => amend({ days: days.value });
only.onchange = () => amend({ only: only.value });
for (const event of ["switched", "changed"]) on(event, drawKeeping);
watch(["view", "days", "only"], () => view() === "history" && load());
