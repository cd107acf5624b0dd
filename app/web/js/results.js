// Show what a search found, in words and as cards.

import { leadTo, place } from "./address.js";
import { card, redraw } from "./cards.js";
import { $, el } from "./dom.js";
import { clearFilter } from "./filters.js";
import { pin } from "./outlines.js";
import { store } from "./store.js";
import { count, percent } from "./words.js";

/** Fill the answer: a headline with a line and perhaps an action under it, and then `content`. */
export function showAnswer({ headline, detail, action }, ...content) {
  $("#verdict").replaceChildren(
    el("div", {}, el("h1", {}, headline), el("p", { className: "hint" }, detail)),
    action || "",
  );
  redraw($("#results"), ...content);
}

function cards({ results, match }) {
  const list = el("ol", { className: "cards", "aria-label": "Results" }, results.map(card));
  list.classList.toggle("matched", match === true);
  return list;
}

function showNone(otherwise) {
  if (place().filter && store.collection.materials) {
    const action = el("button", { onclick: clearFilter }, "Clear the filter");
    showAnswer({ headline: "No material passes the filter", detail: "Loosen it, or clear it.", action });
  } else {
    const action = leadTo(el("a", { className: "button writes" }, "Import pictures"), { view: "import" });
    showAnswer({ headline: "Nothing to compare with", detail: otherwise, action });
  }
}

/** `addPhoto` is offered if the collection lacks the material. */
export function showRanking(ranking, addPhoto) {
  const [first] = ranking.results;
  if (!first) return showNone("This collection has no materials yet.");
  let verdict = {
    headline: "Nearest materials",
    detail: `By ${ranking.descriptor} with ${ranking.metric}, which gives distances, not confidences.`,
  };
  if (ranking.verdict === "found") {
    verdict = {
      headline: ["Probably ", el("em", {}, first.material)],
      detail: `${percent(first.confidence)} confidence. The nearest others follow.`,
    };
  } else if (ranking.hidden_by_filter) {
    verdict = {
      headline: "The likeliest answer is hidden by the filter",
      detail: "These are the nearest that pass it.",
      action: el("button", { onclick: clearFilter }, "Clear the filter"),
    };
  } else if (ranking.verdict === "possibly") {
    verdict = {
      headline: ["Possibly ", el("em", {}, first.material)],
      detail: "Or one of the next few. A closer photo in even light may tell them apart.",
    };
  } else if (ranking.verdict === "absent") {
    verdict = {
      headline: "Nothing like this here",
      detail: "These are only the nearest. Choose another surface, or try a closer photo.",
      action: store.canWrite && el("button", { onclick: addPhoto }, "Add it as a material"),
    };
  }
  showAnswer(verdict, cards(ranking));
}

export function showSimilar(ranking, material) {
  if (!ranking.results.length) return showNone("This collection has no other material yet.");
  // Whether another material is the very same is not the question here.
  const results = ranking.results.map(({ confidence, distance, ...result }) => result);
  showAnswer(
    { headline: ["More like ", el("em", {}, material)], detail: "The most alike come first." },
    cards({ results }),
  );
}

/** `isPictured` if the words went with a picture. */
export function showWorded(ranking, text, isPictured) {
  const results = ranking.results.map(({ distance, ...result }) => result);
  if (!results.length) {
    const detail = place().filter ? "Try other words, or clear the filter." : "Try fewer words, or a colour.";
    const action = place().filter && el("button", { onclick: clearFilter }, "Clear the filter");
    return showAnswer({ headline: ["Nothing for ", el("em", {}, text)], detail, action });
  }
  const headline = [isPictured ? "Like this, and " : "Found for ", el("em", {}, text)];
  showAnswer({ headline, detail: "The best fit comes first." }, cards({ results }));
}

export function showScene({ regions }) {
  if (!regions.some(({ results }) => results.length))
    return showNone("This collection has no materials yet.");
  const part = (region, index) => {
    const opening = { found: "Probably", possibly: "Possibly" }[region.verdict] ?? "Nearest:";
    const absent = region.hidden_by_filter ? "Hidden by the filter" : "Nothing like this here";
    const name = region.verdict === "absent" ? absent : `${opening} ${region.results[0].material}`;
    const share = el("small", {}, `${Math.round(100 * region.area)}% of the photo`);
    return el("section", { className: "part" }, el("h2", {}, pin(index), name, share), cards(region));
  };
  showAnswer(
    {
      headline: `${count(regions.length, "part")} in this scene`,
      detail: "Each was searched by itself. The largest comes first.",
    },
    ...regions.map(part),
  );
}
