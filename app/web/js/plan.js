// Show what an import would do, let the user correct it, and start it.

import { call, newest, SLOW } from "./api.js";
import { $, $$, el } from "./dom.js";
import { onSubmit, report, showFault } from "./feedback.js";
import { JobRow, notes } from "./jobs.js";
import { on, store } from "./store.js";
import { count, plain } from "./words.js";

const CHANGES_AT_A_TIME = 24;
const LONGEST_VALUE = 60;
const USES = {
  name: "Name",
  key: "Key (SKU)",
  picture: "Pictures",
  field: "Detail",
  list: "List",
  ignore: "Leave out",
};
const ACTIONS = { add: "New", rename: "Renamed", change: "Changed", remove: "Removed" };
const LAYOUTS = {
  folders: "Each subfolder is one material, and so is each loose picture.",
  shopify: "Read as a Shopify export.",
  woocommerce: "Read as a WooCommerce export.",
  export: "Read as this service's own export.",
  undo: "What you have changed by hand since then stays.",
};

const form = $("#plan");
const [sync, one, oneName, allow] = [$("#plan-sync"), $("#plan-one"), $("#plan-material"), $("#plan-allow")];
const planning = newest();
let open = null; // {plan, at, title, unsent, columns}

/** `at` leads to the plan's collection, `unsent` are files that never left the browser, and `folder` is their name. */
export function showPlan(plan, { folder = "", ...source }) {
  closePlan();
  open = { plan, ...source, columns: new Map() };
  form.reset();
  oneName.value = folder;
  $("#plan-title").textContent = source.title;
  $("#plan-one-choice").hidden = !plan.may_be_one_material;
  // A file that was not sent would look like one that the shop no longer has.
  $("#plan-sync-choice").hidden = plan.layout === "undo" || source.unsent.length > 0;
  $("#plan-columns").open = Boolean(plan.refusal) || plan.layout === "sheet";
  draw();
  [form.hidden, $("#import-start").hidden] = [false, true];
  $("#plan-title").focus();
}

export function closePlan(discard = true) {
  planning();
  if (open && discard) call("DELETE", open.at("plans", open.plan.id)).catch(() => null);
  [open, form.hidden, $("#import-start").hidden] = [null, true, false];
}

function draw() {
  const { plan, unsent } = open;
  const { added, renamed, changed, removed, unchanged } = plan.summary;
  const totals = Object.entries({ new: added, renamed, changed, removed, unchanged });
  $("#plan-totals").replaceChildren(
    ...totals.map(([what, number]) =>
      el("li", { className: number ? what : "none" }, el("b", {}, number.toLocaleString("en")), ` ${what}`),
    ),
  );
  $("#plan-layout").textContent = LAYOUTS[plan.layout] ?? "";
  $("#plan-columns").hidden = !plan.columns.length;
  const focused = $$("#plan-columns select").indexOf(document.activeElement);
  $("#plan-columns ul").replaceChildren(...plan.columns.map(column));
  $$("#plan-columns select")[focused]?.focus();
  $("#plan-changes").replaceChildren();
  extend();
  const failures = [...unsent, ...plan.failures];
  const reports = [
    notes(failures, `${count(failures.length, "file")} cannot be imported`, "failures"),
    notes(plan.warnings, count(plan.warnings.length, "warning"), "warnings"),
  ];
  $("#plan-notes").replaceChildren(...reports.filter(Boolean));
  $("#plan-allow-choice").hidden = !plan.too_many_removals && !allow.checked;
  $("#plan-allow-text").textContent = `The source is whole. Remove ${count(removed, "material")}.`;
  $(".fault", form).textContent = plan.refusal ?? "";
  $("#plan-start").disabled = Boolean(plan.refusal);
  $("#plan-start").textContent =
    plan.layout === "undo" ? "Undo it" : removed ? `Import, and remove ${removed}` : "Import";
}

function column({ heading, use, example }) {
  const choices = Object.entries({ ...USES, [use]: USES[use] ?? use[0].toUpperCase() + use.slice(1) });
  const select = el(
    "select",
    { "aria-label": `Use of ${heading}` },
    choices.map(([value, text]) => el("option", { value, selected: value === use }, text)),
  );
  select.onchange = () => {
    // There is one name and one key.
    for (const [other, chosen] of open.columns)
      if (chosen === select.value && ["name", "key"].includes(chosen)) open.columns.delete(other);
    open.columns.set(heading, select.value);
  };
  return el("li", {}, el("div", {}, el("b", {}, heading), el("small", {}, example)), select);
}

function extend() {
  const [list, { changes }] = [$("#plan-changes"), open.plan];
  list.append(...changes.slice(list.children.length).slice(0, CHANGES_AT_A_TIME).map(change));
  $("#plan-more").hidden = list.children.length === changes.length;
}

function change({ material, action, was, key, fields, place, image_id: image, ...pictures }) {
  const brief = (value) => (value === null ? "none" : plain(value).slice(0, LONGEST_VALUE));
  const some = (list, what) => list.length && `${count(list.length, "picture")} ${what}`;
  const values = Object.entries(fields).map(([field, [before, after]]) =>
    action === "add" ? `${field} ${brief(after)}` : `${field}: ${brief(before)} → ${brief(after)}`,
  );
  const details = [
    was && `was ${was}`,
    some(pictures.pictures_added, "added"),
    some(pictures.pictures_moved, "moved here"),
    some(pictures.pictures_removed, "removed"),
    key && action !== "add" && `key ${key}`,
    ...values,
  ];
  const src =
    place !== null
      ? `${open.at("plans", open.plan.id, "thumbnail")}?place=${place}`
      : image && open.at("images", image, "thumbnail");
  return el(
    "li",
    { className: action },
    src ? el("img", { loading: "lazy", alt: "", src }) : el("i"),
    el(
      "div",
      {},
      el("span", { className: "action" }, ACTIONS[action]),
      el("b", {}, material),
      el("small", {}, details.filter(Boolean).join(" · ")),
    ),
  );
}

async function replan() {
  const [signal, { at, plan, columns }] = [planning(), open];
  const choices = {
    sync: sync.checked,
    undo: plan.layout === "undo",
    allow_removals: allow.checked ? plan.summary.removed : 0,
    material: one.checked ? oneName.value.trim() : "",
    columns: JSON.stringify(Object.fromEntries(columns)),
  };
  $("#plan-start").disabled = true;
  try {
    open.plan = await call("PUT", at("plans", plan.id), { form: choices, signal, ...SLOW });
    draw();
  } catch (error) {
    report(error, (message) => showFault($(".fault", form), message));
  }
}

onSubmit(form, async () => {
  const [started, collection] = [open, store.collection];
  const job = await call("POST", started.at("plans", started.plan.id, "start"), SLOW).catch(async (error) => {
    if (error.code !== "conflict" || open !== started) throw error;
    await replan();
    throw Object.assign(error, { message: `${error.message.split(". ")[0]}. This is the plan now.` });
  });
  if (open === started) closePlan(false);
  new JobRow(started.title, null, collection).follow(job, started.unsent);
});

form.onchange = replan;
$("#plan-more").onclick = extend;
$("#plan-cancel").onclick = () => closePlan();
on("switched", () => closePlan());
