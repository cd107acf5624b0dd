// Build and find elements. Text only ever becomes text nodes.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const SVG = "http://www.w3.org/2000/svg";

/** An element. In `properties`, a name with a dash is an attribute. Children that are not truthy are left out. */
export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "list" || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const icon = (name) => svg("svg", {}, svg("use", { href: `#${name}` }));

/** Call `take` with the files chosen in an input, even if they are the same as last time. */
export function onFiles(input, take) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  });
}

export const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
export const press = (button, down) => button.setAttribute("aria-pressed", down);
