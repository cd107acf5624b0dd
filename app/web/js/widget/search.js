// <texturefind-search>: take, drop or paste a photo, tap a surface or type words, and see products.

import { el, onFiles, svg } from "../dom.js";
import { newest } from "../http.js";
import { drawSurface, surfaceDots } from "../surface.js";
import { define, Products } from "./products.js";

const LONGEST_SIDE = 1600;
const SEARCH_RESULTS = 8;
const UNUSABLE = ["not_a_picture", "unusable_picture", "too_large"];

/** Draw a photo upright and reduced, and give that as a JPEG, which has no EXIF. Null if the browser cannot. */
async function reduced(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return null;
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));
  const small = await createImageBitmap(bitmap, {
    resizeWidth: width,
    resizeHeight: height,
    resizeQuality: "high",
  });
  const canvas = el("canvas", { width, height, role: "img" });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" });
  pen.fillRect(0, 0, width, height);
  pen.drawImage(small, 0, 0);
  for (const each of [bitmap, small]) each.close();
  return { canvas, file: await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92)) };
}

class Search extends Products {
  #searching = newest();
  #photo = null; // {file, canvas}
  #status = el("p", { className: "status", role: "status", part: "status" });
  #notice = el("p", { className: "note", part: "notice" });
  #stage = el("div", { className: "stage", part: "photo" });
  #outline = svg("svg", { preserveAspectRatio: "none", "aria-hidden": true });
  #dots = el("div");
  #figure = el("figure", { hidden: true }, this.#stage);
  #retry = el("button", { type: "button", hidden: true, part: "button" });
  #words = el("input", { type: "search", maxLength: 255, enterKeyHint: "search", part: "words" });
  #point = null;
  #noticed;

  connectedCallback() {
    document.addEventListener("paste", this.#pasted);
    if (this.root.firstChild) return;
    const start = el(
      "div",
      { className: "start", part: "start" },
      el("div", {}, el("b", {}, this.text("invite")), el("p", { className: "note" }, this.text("hint"))),
      el("div", { className: "actions" }, this.#picker("take", "environment"), this.#picker("choose")),
      this.#wordsForm(),
      this.#notice,
    );
    const clear = el(
      "button",
      { type: "button", className: "clear", onclick: () => this.#clear() },
      this.text("clear"),
    );
    this.#figure.append(el("figcaption", { className: "note" }, this.text("tap"), " ", clear));
    this.#retry.textContent = this.text("retry");
    this.root.append(
      start,
      el("div", { className: "bench" }, this.#figure, el("div", {}, this.#status, this.#retry, this.list)),
    );
    this.#stage.onclick = (event) => this.#tapped(event);
    this.addEventListener(
      "dragover",
      (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
    );
    this.addEventListener("drop", (event) => this.#take(event, event.dataTransfer));
    this.#readNotice().catch((error) => this.failed(error));
  }

  disconnectedCallback() {
    document.removeEventListener("paste", this.#pasted);
  }

  #wordsForm() {
    this.#words.placeholder = this.#words.ariaLabel = this.text("words");
    const onsubmit = (event) => {
      event.preventDefault();
      this.#run(this.#point);
    };
    return el(
      "form",
      { role: "search", onsubmit },
      this.#words,
      el("button", { part: "button" }, this.text("search")),
    );
  }

  #clear() {
    this.#photo = null;
    this.#figure.hidden = true;
    this.#words.focus();
    this.#run(null);
  }

  #picker(name, capture) {
    const input = el("input", { type: "file", accept: "image/*", hidden: true });
    if (capture) input.setAttribute("capture", capture);
    onFiles(input, ([file]) => this.search(file));
    return [
      input,
      el(
        "button",
        { type: "button", className: name, part: "button", onclick: () => input.click() },
        this.text(name),
      ),
    ];
  }

  async #readNotice() {
    const { photo_days: days } = await this.ask("GET", "notice");
    this.#notice.textContent = days ? this.text("kept", { days }) : "";
    this.#noticed = true;
  }

  /** What is pasted into one of the shop's own fields is left to the shop. */
  #pasted = (event) => {
    const isElsewhere =
      event.target !== this && (event.target.matches?.("input, textarea") || event.target.isContentEditable);
    if (!isElsewhere && !event.defaultPrevented && this.offsetWidth) this.#take(event, event.clipboardData);
  };

  #take(event, { files: [file] }) {
    if (!file) return;
    event.preventDefault();
    this.search(file);
  }

  /** Search by a File or a Blob. A shop's own script may call this too. */
  async search(file) {
    const signal = this.#searching();
    this.#status.textContent = this.text("searching");
    const photo = (await reduced(file)) ?? { file };
    if (signal.aborted) return;
    this.#photo = photo;
    this.#words.value = "";
    this.#figure.hidden = !photo.canvas;
    if (photo.canvas) {
      photo.canvas.setAttribute("aria-label", this.text("photo"));
      this.#stage.style.setProperty("--shape", photo.canvas.width / photo.canvas.height);
      this.#stage.replaceChildren(photo.canvas, this.#outline, this.#dots);
    }
    this.list.replaceChildren();
    await this.#run(null);
  }

  #tapped({ target, clientX, clientY }) {
    if (target.localName === "button") return;
    const { canvas } = this.#photo;
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const point = [((clientX - left) / width) * canvas.width, ((clientY - top) / height) * canvas.height];
    this.#run(
      point
        .map((at, axis) => Math.min(Math.max(0, Math.floor(at)), [canvas.width, canvas.height][axis]))
        .join(),
    );
  }

  async #run(point) {
    const [signal, { file, canvas }] = [this.#searching(), this.#photo ?? {}];
    const text = this.#words.value.trim();
    this.#point = point;
    if (!file && !text) {
      this.#retry.hidden = true;
      this.#status.textContent = "";
      return this.list.replaceChildren();
    }
    this.#status.textContent = this.text("searching");
    this.#retry.hidden = true;
    this.list.setAttribute("aria-busy", true);
    try {
      // A customer who could not be told that photos are kept leaves none.
      const form = { ...this.options(SEARCH_RESULTS), file, point, text, remember: Boolean(this.#noticed) };
      const ranking = await this.ask("POST", "search", { form, signal });
      if (canvas) this.#drawSurfaces(ranking, canvas);
      const [first] = ranking.results;
      this.#status.textContent = this.text(first ? (ranking.verdict ?? "nearest") : "none", {
        name: first?.material,
      });
      this.show(ranking);
    } catch (error) {
      if (signal.aborted) return;
      const isUnusable = UNUSABLE.includes(error.code);
      this.#status.textContent = this.text(
        isUnusable ? "unreadable" : error.code === "rate_limited" ? "busy" : "failed",
      );
      Object.assign(this.#retry, { hidden: isUnusable, onclick: () => this.#run(point) });
      this.list.replaceChildren();
      this.#outline.replaceChildren();
      this.#dots.replaceChildren();
      this.failed(error);
    }
    this.list.setAttribute("aria-busy", false);
  }

  /** The searched surface keeps a dot too, so that the keyboard's focus has somewhere to stay. */
  #drawSurfaces({ surface, other_surfaces: others }, canvas) {
    const hadFocus = this.#dots.contains(this.root.activeElement);
    drawSurface(this.#outline, surface.area < 0.995 ? surface : null, canvas);
    const wording = this.text("surface", { share: "{share}" });
    const dots = surfaceDots(others.length ? [surface, ...others] : [], canvas, wording, (point) =>
      this.#run(point),
    );
    dots.forEach((dot, index) => dot.setAttribute("aria-pressed", index === 0));
    this.#dots.replaceChildren(...dots);
    if (hadFocus) dots[0]?.focus();
  }
}

define("texturefind-search", Search);
