// The page's requests. Paths are relative, so that it also works below a subpath.
//
// The document hears "unauthorised" with the reason, and "missing" when something was not found.

import { parsed, send } from "./http.js";

export { ApiError, newest, pause } from "./http.js";

/** For work that the service does before it replies, and that grows with the catalogue. */
export const SLOW = { patience: 900 };

/** The path of a collection, or of something in it. */
export const path = (...parts) => ["collections", ...parts.map(encodeURIComponent)].join("/");

/** As `send`. */
export async function request(method, url, options) {
  try {
    return await send(method, url, options);
  } catch (error) {
    const name = { unauthorised: "unauthorised", not_found: "missing" }[error.code];
    if (name) document.dispatchEvent(new CustomEvent(name, { detail: error.message }));
    if (name === "unauthorised") error.message = "This was not done, because you were signed out. Try again.";
    throw error;
  }
}

/** A reply's JSON. */
export const call = async (method, url, options) =>
  parsed(await request(method, url, options), options?.signal);

export const get = (url, query, signal) => call("GET", url, { query, signal });

/** The items of every page of a list. */
export async function getAll(url, query, signal) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(url, { ...query, limit: 1000, cursor }, signal);
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** The number that someone typed, by the service's rule, or null if it is none. */
export const readNumber = async (text, signal) =>
  text.length > 100 ? null : (await get("number", { text }, signal)).number;
