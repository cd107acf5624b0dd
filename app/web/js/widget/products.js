// What the widget's two elements share: their settings, requests, events and product cards.

import { el } from "../dom.js";
import { parsed, send } from "../http.js";
import { TEXTS } from "./texts.js";

// The service puts STYLES, the text of widget.css, in front of these modules.
const script = document.currentScript ?? document.querySelector("script[src*='widget.js']");
const SERVICE = new URL(".", script.src);
const sheet = new CSSStyleSheet(); // Unlike a <style>, it needs no exception in a Content-Security-Policy.
sheet.replaceSync(STYLES);

export class Products extends HTMLElement {
  root = this.attachShadow({ mode: "open" });
  list = el("ul", { className: "products", part: "products" });

  constructor() {
    super();
    this.root.adoptedStyleSheets = [sheet];
  }

  text(name, values = {}) {
    return fill(this.getAttribute(`text-${name}`) ?? TEXTS[name], (field) => values[field]);
  }

  /** The fields of a search that the element's attributes set. */
  options(k) {
    const [filter, colour] = [this.getAttribute("filter"), this.getAttribute("colour")];
    return { k: this.getAttribute("count") ?? k, group_by: this.getAttribute("group-by"), filter, colour };
  }

  /** The reply's JSON, with its `search_id`. */
  async ask(method, path, options = {}) {
    const reply = await send(method, this.#url(path), { ...options, headers: this.#headers() });
    return { ...(await parsed(reply, options.signal)), search_id: reply.header("Search-ID") };
  }

  #url = (path) => `${SERVICE}collections/${encodeURIComponent(this.getAttribute("collection"))}/${path}`;
  #headers = () => ({ Authorization: `Bearer ${this.getAttribute("key")}` });

  /** Says whether no listener prevented the default. */
  emit(name, detail) {
    return this.dispatchEvent(
      new CustomEvent(`texturefind-${name}`, { detail, bubbles: true, composed: true, cancelable: true }),
    );
  }

  /** Tell the shop's developer why, in an event and on the console. */
  failed({ code, message }) {
    if (this.emit("error", { code, detail: message })) console.warn(`texturefind: ${message}`);
  }

  show(ranking) {
    this.list.replaceChildren(...ranking.results.map((result) => this.#card(result, ranking.search_id)));
    this.emit("results", ranking);
  }

  #card(result, searchId) {
    const { material, metadata, thumbnail_url: signed } = result;
    // Behind a proxy, the service may not know its own address. The script's is right.
    const src = `${SERVICE}${signed.split("/").slice(-5).join("/")}`;
    const picture = el("img", {
      alt: "",
      loading: "lazy",
      src,
      srcset: `${src} 1x, ${src}&size=512 2x`,
      part: "picture",
    });
    const details = (this.getAttribute("details") ?? "")
      .split(",")
      .flatMap((field) => metadata[field.trim()] ?? []);
    const href = this.#link(result);
    const card = el(
      href ? "a" : "button",
      { part: "product", ...(href ? { href } : { type: "button" }) },
      picture,
      el("b", { part: "name" }, material),
      details.length && el("span", { part: "details" }, details.join(" · ")),
      metadata.price != null && el("span", { part: "price" }, this.#price([metadata.price].flat())),
    );
    card.onclick = card.onauxclick = (event) => {
      if (event.button > 1) return;
      if (searchId) this.#noteChoice(searchId, material);
      if (!this.emit("choose", result)) event.preventDefault();
    };
    return el("li", {}, card);
  }

  /** It must outlive the page, which the customer is about to leave. */
  #noteChoice(searchId, material) {
    const headers = { ...this.#headers(), "Content-Type": "application/json" };
    const request = {
      method: "POST",
      headers,
      body: JSON.stringify({ material }),
      keepalive: true,
      credentials: "omit",
    };
    fetch(this.#url(`searches/${searchId}/choice`), request).catch(() => null);
  }

  /** The `link` attribute with the product's fields filled in, if it has them all and that is a web address. */
  #link({ material, key, metadata }) {
    const [template, values] = [this.getAttribute("link") ?? "{url}", { name: material, key, ...metadata }];
    const isWhole = /^\{[^}]+\}$/.test(template);
    let lacking = false;
    const address = fill(template, (field) => {
      const [value] = [values[field] ?? []].flat();
      lacking ||= value == null;
      return isWhole ? value : encodeURIComponent(value);
    });
    const { protocol, href } = el("a", { href: address });
    return !lacking && /^https?:$/.test(protocol) ? href : null;
  }

  #price(prices) {
    const numbers = prices.filter((price) => typeof price === "number");
    if (!numbers.length) return prices.join(", ");
    const currency = this.getAttribute("currency");
    const style = currency ? { style: "currency", currency } : { minimumFractionDigits: 2 };
    const price = Math.min(...numbers).toLocaleString(this.closest("[lang]")?.lang || undefined, style);
    return numbers.length > 1 ? this.text("from", { price }) : price;
  }
}

const fill = (template, value) => template.replace(/\{([^}]+)\}/g, (_, field) => value(field) ?? "");

/** A shop may include the script twice. */
export const define = (tag, element) => customElements.get(tag) ?? customElements.define(tag, element);
