// <texturefind-similar>: substitutes for the product that `material` or `product-key` names.

import { el } from "../dom.js";
import { newest } from "../http.js";
import { define, Products } from "./products.js";

const SIMILAR_RESULTS = 4;

class Similar extends Products {
  static observedAttributes = ["material", "product-key", "filter"];
  #loading = newest();

  connectedCallback() {
    this.#load();
  }

  attributeChangedCallback() {
    if (this.isConnected) this.#load();
  }

  /** If there are none, or it fails, the element stays empty. */
  async #load() {
    const signal = this.#loading();
    await null; // Attributes that are set together make one request.
    const query = {
      ...this.options(SIMILAR_RESULTS),
      material: this.getAttribute("material"),
      key: this.getAttribute("product-key"),
    };
    try {
      const ranking = await this.ask("GET", "similar", { query, signal });
      const title = el(
        "p",
        { className: "status", role: "heading", "aria-level": 2, part: "status" },
        this.text("similar"),
      );
      this.root.replaceChildren(...(ranking.results.length ? [title, this.list] : []));
      this.show(ranking);
    } catch (error) {
      if (signal.aborted) return;
      this.root.replaceChildren();
      this.failed(error);
    }
  }
}

define("texturefind-similar", Similar);
