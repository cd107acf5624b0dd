// The rectangle or the point that the user marks on a photo, by pointer or keyboard, in pixels of the upright photo.

import { $ } from "./dom.js";

const SMALLEST_SIDE = 48; // The service describes nothing smaller.
const DRAG_THRESHOLD = 6;
const KEY_STEP = 0.025;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Region {
  #stage;
  #frame;
  #button;
  #size = null; // [width, height]; null while there is no photo to mark
  #box = null; // [[x, width], [y, height]]
  #onChange;
  #onTap;

  /** `button` begins a rectangle, and has the focus again when that is cleared. `onTap` is given `x,y`. */
  constructor(stage, button, { onChange, onTap }) {
    [this.#stage, this.#frame, this.#button] = [stage, $(".region", stage), button];
    [this.#onChange, this.#onTap] = [onChange, onTap];
    this.#stage.addEventListener("pointerdown", (event) => this.#drag(event));
    this.#frame.addEventListener("keydown", (event) => this.#key(event));
  }

  /** `x,y,width,height`, or null. */
  get text() {
    if (!this.#size || !this.#box) return null;
    const [[x, width], [y, height]] = this.#box;
    return [x, y, width, height].join();
  }

  /** Work on this photo, or with null on none. The rectangle stays until it is cleared. */
  attach(photo) {
    this.#size = photo && [photo.width, photo.height];
    this.#stage.classList.toggle("markable", Boolean(photo));
    this.#draw();
  }

  /** Show the rectangle `x,y,width,height`, or with none nothing. */
  show(text) {
    const [x, y, width, height] = text?.split(",").map(Number) ?? [];
    this.#box = height
      ? [
          [x, width],
          [y, height],
        ]
      : null;
    this.#draw();
  }

  clear() {
    this.#box = null;
    this.#draw();
  }

  /** Mark the middle, ready for the arrow keys. */
  begin() {
    this.#set((axis) => [this.#size[axis] / 4, this.#size[axis] / 2]);
    this.#frame.focus({ preventScroll: true });
  }

  /** `span` gives the start and length on each axis, which are then fitted into the photo. */
  #set(span) {
    this.#box = this.#size.map((side, axis) => {
      const [start, wanted] = span(axis).map(Math.round);
      const length = clamp(wanted, SMALLEST_SIDE, side);
      return [clamp(start, 0, side - length), length];
    });
    this.#draw();
  }

  #draw() {
    this.#frame.hidden = !this.text;
    if (!this.text) return;
    const [[left, width], [top, height]] = this.#box.map((span, axis) =>
      span.map((value) => `${(100 * value) / this.#size[axis]}%`),
    );
    Object.assign(this.#frame.style, { left, top, width, height });
  }

  #point({ clientX, clientY }) {
    const { left, top, width, height } = this.#stage.getBoundingClientRect();
    const shares = [(clientX - left) / width, (clientY - top) / height];
    return shares.map((share, axis) => clamp(share, 0, 1) * this.#size[axis]);
  }

  #drag(down) {
    if (!this.#size || !down.isPrimary || down.button || down.target.closest("button")) return;
    const before = this.#box;
    const origin = this.#point(down);
    const corner = down.target.dataset.corner?.split(",").map(Number);
    const anchor = corner
      ? before.map(([start, length], axis) => start + length * (1 - corner[axis]))
      : origin;
    const done = new AbortController();
    const listen = (name, listener) => this.#stage.addEventListener(name, listener, { signal: done.signal });
    const scrolls = down.pointerType === "touch" && !before; // A finger marks only after the button.
    let moved = false;

    this.#stage.setPointerCapture(down.pointerId);
    listen("pointermove", (event) => {
      if (!event.isPrimary) return;
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG_THRESHOLD;
      if (!moved || scrolls) return;
      const now = this.#point(event);
      if (down.target === this.#frame)
        this.#set((axis) => [before[axis][0] + now[axis] - origin[axis], before[axis][1]]);
      else this.#set((axis) => [Math.min(anchor[axis], now[axis]), Math.abs(now[axis] - anchor[axis])]);
    });
    listen("pointerup", () => {
      done.abort();
      if (moved && !scrolls) {
        this.#frame.focus({ preventScroll: true });
        this.#onChange();
      } else if (!moved && !this.#frame.contains(down.target)) this.#onTap(origin.map(Math.round).join());
    });
    listen("pointercancel", () => {
      done.abort();
      this.#box = before;
      this.#draw();
    });
  }

  #key(event) {
    if (event.key in ARROWS) {
      this.#set((axis) => {
        const [start, length] = this.#box[axis];
        const step = ARROWS[event.key][axis] * Math.ceil(KEY_STEP * this.#size[axis]);
        return event.shiftKey ? [start, length + step] : [start + step, length];
      });
    } else if (["Escape", "Delete", "Backspace"].includes(event.key)) {
      this.clear();
      this.#button.focus();
    } else return;
    event.preventDefault();
    this.#onChange();
  }
}
