// One request. Every failure is an ApiError, and none is waited for without end.

const PATIENCE_SECONDS = 30;
const BUSY_RETRIES = 3;

export class ApiError extends Error {
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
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

/** `[name, value]` for each field that is given, and for each item of a list. */
const pairs = (fields) =>
  Object.entries(fields)
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]))
    .filter(([, value]) => value != null && value !== "");

/**
 * Gives `{blob, header}` for a successful reply. It takes at most one of `json` and `form`.
 *
 * It fails once nothing has moved for `patience` seconds. `onProgress` is told the share that has been sent.
 * `fetch` can do neither, hence XMLHttpRequest.
 */
export async function send(method, url, { query = {}, json, form, headers = {}, ...options } = {}) {
  const search = new URLSearchParams(pairs(query)).toString();
  const body = json ? new Blob([JSON.stringify(json)], { type: "application/json" }) : form && new FormData();
  for (const [name, value] of pairs(form ?? {})) body.append(name, value);
  for (let attempt = 0; ; attempt++) {
    const xhr = await exchange(method, search ? `${url}?${search}` : url, body, headers, options);
    const header = (name) => xhr.getResponseHeader(name);
    if (xhr.status < 300) return { blob: xhr.response, header };
    const error = refusal(xhr.status, (await xhr.response?.text()) ?? "");
    if (error.code !== "busy" || attempt === BUSY_RETRIES) throw error;
    await pause(1000 * header("Retry-After"));
  }
}

/** The JSON in what `send` gave. Once `signal` is aborted, it never gives any. */
export async function parsed({ blob }, signal) {
  const text = (await blob?.text()) || "null";
  signal?.throwIfAborted();
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiError("unreachable", "The service's reply was cut off. Try again.");
  }
}

function exchange(method, url, body, headers, { signal, onProgress, patience = PATIENCE_SECONDS }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const xhr = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
    let timer;
    const end = (error) => {
      reject(error);
      xhr.abort();
    };
    const wait = () => {
      clearTimeout(timer);
      const silent = new ApiError("unreachable", "The service is taking too long to answer. Try again.");
      timer = setTimeout(end, 1000 * patience, silent);
    };
    const abort = () => end(signal.reason);
    signal?.addEventListener("abort", abort);
    xhr.onprogress = wait;
    xhr.upload.onprogress = ({ loaded, total }) => {
      wait();
      onProgress?.(loaded / total);
    };
    xhr.onload = () => resolve(xhr);
    xhr.onerror = () =>
      reject(
        new ApiError("unreachable", "The service did not answer. Check that you are online, then try again."),
      );
    xhr.onloadend = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    };
    xhr.open(method, url);
    for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
    wait();
    xhr.send(body);
  });
}

function refusal(status, text) {
  try {
    const { code, detail } = JSON.parse(text);
    if (code && detail) return new ApiError(code, detail);
  } catch {
    // A proxy in front of the service has its own error pages.
  }
  const cure = status === 413 ? "Send less, or raise its limit on uploads." : "Try again in a moment.";
  return new ApiError("unexpected_reply", `A proxy in front of the service replied ${status}. ${cure}`);
}
