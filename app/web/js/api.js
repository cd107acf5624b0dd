// Requests to the service. Every failure is an ApiError whose message can be shown as it is.

const BUSY_RETRIES = 3;
const UNREACHABLE =
  "The service did not answer. Check that it is running and that you are online, then try again.";

export class ApiError extends Error {
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

/** The path of a collection, or of something in it. */
export const path = (...parts) => ["/collections", ...parts.map(encodeURIComponent)].join("/");

const given = (fields) => Object.entries(fields).filter(([, value]) => value != null && value !== "");

function formData(fields) {
  const form = new FormData();
  for (const [name, value] of given(fields)) for (const one of [value].flat()) form.append(name, one);
  return form;
}

function refusal(status, text) {
  if (status === 401) {
    document.dispatchEvent(new Event("unauthorised"));
    return new ApiError("unauthorised", "The key is wrong or revoked. Check it, or ask for a new one.");
  }
  try {
    const { code, detail } = JSON.parse(text);
    if (code && detail) return new ApiError(code, detail);
  } catch {
    // A proxy in front of the service has its own error pages.
  }
  const cure = status === 413 ? "Send less, or raise its limit on uploads." : "Try again in a moment.";
  return new ApiError("unexpected_reply", `A proxy in front of the service replied ${status}. ${cure}`);
}

/** A successful Response. Give at most one of `json` and `form`. */
export async function request(method, url, { query = {}, json, form, headers = {}, signal } = {}) {
  const search = new URLSearchParams(given(query)).toString();
  const body = json ? JSON.stringify(json) : form && formData(form);
  if (json) headers = { ...headers, "Content-Type": "application/json" };
  for (let attempt = 0; ; attempt++) {
    const reply = await fetch(search ? `${url}?${search}` : url, { method, body, headers, signal }).catch(
      () => {
        signal?.throwIfAborted();
        throw new ApiError("unreachable", UNREACHABLE);
      },
    );
    if (reply.ok) return reply;
    const error = refusal(reply.status, await reply.text());
    if (error.code !== "busy" || attempt === BUSY_RETRIES) throw error;
    await pause(1000 * reply.headers.get("Retry-After"));
  }
}

/** A reply's JSON. Once `signal` is aborted, it never gives one. */
export async function call(method, url, options = {}) {
  const reply = await request(method, url, options);
  const value = reply.status === 204 ? null : await reply.json();
  options.signal?.throwIfAborted();
  return value;
}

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

/** Post a large form, telling `onProgress` the share that is sent, which `fetch` cannot do. */
export function upload(url, form, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const xhr = new XMLHttpRequest();
    xhr.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    xhr.onload = () =>
      xhr.status < 300
        ? resolve(JSON.parse(xhr.responseText))
        : reject(refusal(xhr.status, xhr.responseText));
    xhr.onerror = () =>
      reject(
        new ApiError(
          "unreachable",
          "The upload broke off. Try again; if it is many gigabytes, send it in parts.",
        ),
      );
    xhr.onabort = () => reject(signal.reason);
    signal.onabort = () => xhr.abort();
    xhr.open("POST", url);
    xhr.send(formData(form));
  });
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Gives a function whose every call aborts the signal that it gave before, so only the newest reply counts. */
export function newest() {
  let controller = null;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
