// A row for each import or fill: its progress, a way to cancel, and at the end what went wrong.

import { leadTo } from "./address.js";
import { call, get, getAll, pause } from "./api.js";
import { $, el } from "./dom.js";
import { onClick, report } from "./feedback.js";
import { here, on, refresh, store } from "./store.js";
import { count } from "./words.js";

const POLL_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 3000;
const NOTES_AT_A_TIME = 200;
const followed = new Set();

/** A job's title is kept under this name until the user has seen how it ended, even in a later visit. */
const memory = ({ id }) => `job ${id}`;
const isUnfinished = ({ state }) => state === "queued" || state === "running";

export class JobRow {
  #status = el("p", { role: "status" });
  #counter = el("span", { className: "hint" });
  #bar = el("progress", { "aria-label": "Progress" });
  #button = el("button", {}, "Cancel");
  #cancel;
  #row;
  #title;

  /** `cancel` stops whatever comes before the job exists. */
  constructor(title, cancel, collection = store.collection) {
    this.#title = title;
    this.#cancel = cancel;
    onClick(this.#button, () => this.#cancel());
    const words = el(
      "div",
      {},
      el("h2", {}, title),
      el("div", { className: "row" }, this.#status, this.#counter),
    );
    const top = el("div", { className: "row apart top" }, words, this.#button);
    this.#row = el(
      "li",
      {
        className: "job running panel stack",
        "data-collection": collection.id,
        hidden: collection.id !== store.collection?.id,
      },
      top,
      this.#bar,
    );
    $("#jobs").prepend(this.#row);
  }

  progress(status, share, counter = "") {
    if (this.#status.textContent !== status) this.#status.textContent = status;
    this.#counter.textContent = counter;
    this.#bar.value = share;
  }

  end(status, ...content) {
    this.progress(status, 1);
    this.#bar.remove();
    this.#row.classList.remove("running");
    this.#row.append(...content.filter(Boolean));
    Object.assign(this.#button, { textContent: "Dismiss", hidden: false });
    this.#cancel = () => this.#row.remove();
  }

  remove() {
    this.#row.remove();
  }

  /** Show a job until it ends, and give its last state. `unsent` are failures from before it began. */
  async follow(job, unsent = []) {
    const url = `jobs/${job.id}`;
    followed.add(job.id);
    if (job.kind === "import") localStorage.setItem(memory(job), this.#title);
    this.#cancel = () => call("POST", `${url}/cancel`);
    this.#button.hidden = job.kind === "fill";
    while (isUnfinished(job)) {
      const counter = `${job.processed.toLocaleString("en")} of ${count(job.total, "file")}`;
      this.progress("Working. You can close this page.", job.processed / (job.total || 1), counter);
      await pause(POLL_MILLISECONDS);
      try {
        job = await get(url);
      } catch (error) {
        if (error.code === "not_found") {
          followed.delete(job.id);
          return this.#row.remove();
        }
        this.progress("The service is not answering. The job goes on when it is back.", this.#bar.value);
        await pause(RETRY_MILLISECONDS);
      }
    }
    const failures = [...unsent, ...job.failures];
    const browse = leadTo(el("a", {}, "See the catalogue"), { view: "catalogue" });
    await refresh().catch(report);
    this.end(
      outcome(job, failures.length),
      notes(failures, `${count(failures.length, "file")} failed`, "failures"),
      notes(job.warnings, count(job.warnings.length, "warning"), "warnings"),
      job.kind === "import" && browse,
    );
    const forget = () => localStorage.removeItem(memory(job));
    if (job.error || failures.length || job.warnings.length) this.#button.addEventListener("click", forget);
    else forget();
    return job.state;
  }
}

function outcome({ kind, state, added, summary: planned, error }, allFailed) {
  if (state === "failed") return `It stopped. ${error}`;
  if (kind === "fill") return state === "done" ? "Done." : "Cancelled.";
  const others = state === "done" ? ["renamed", "changed", "removed", "unchanged"] : [];
  const counts = [
    `Added ${count(added, "picture")}`,
    ...others.map((what) => planned?.[what] && `${count(planned[what], "material")} ${what}`),
    allFailed && `${allFailed.toLocaleString("en")} failed`,
  ];
  const summary = `${counts.filter(Boolean).join("; ")}.`;
  return state === "done" ? summary : `Cancelled. ${summary} Import it again to go on.`;
}

export function notes(items, summary, className) {
  if (!items.length) return null;
  const list = el("dl");
  const more = el("button", { className: "quiet", onclick: () => extend() }, "Show more");
  const extend = () => {
    const batch = items.slice(list.children.length / 2).slice(0, NOTES_AT_A_TIME);
    list.append(...batch.flatMap(({ file, detail }) => [el("dt", {}, file), el("dd", {}, detail)]));
    more.hidden = list.children.length / 2 === items.length;
  };
  extend();
  return el("details", { className, open: items.length <= 10 }, el("summary", {}, summary), list, more);
}

/** Pick up the jobs that were started before this page loaded, or elsewhere. */
async function pickUp() {
  const { id } = store.collection;
  for (const row of $("#jobs").children) row.hidden = row.dataset.collection !== String(id);
  const anyRemembered = Object.keys(localStorage).some((key) => key.startsWith("job "));
  for (const listed of await getAll(here("jobs"), { unfinished: !anyRemembered })) {
    const title = localStorage.getItem(memory(listed));
    if (followed.has(listed.id) || !(title || isUnfinished(listed))) continue;
    const job = await get(`jobs/${listed.id}`); // Lists leave out the failures.
    if (followed.has(job.id) || store.collection?.id !== id) continue;
    const started = new Date(job.created).toLocaleTimeString([], { timeStyle: "short" });
    new JobRow(
      title ?? (job.kind === "fill" ? "Describing stored pictures" : `Import started at ${started}`),
    ).follow(job);
  }
}

for (const event of ["switched", "changed"]) on(event, () => pickUp().catch(() => null));
