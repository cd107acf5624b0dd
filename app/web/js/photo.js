// Open a photo for showing. Its size is the one that the service will see, which regions refer to.

import { request } from "./api.js";

/** Gives `{url, width, height}`. Revoke the URL when done. */
export async function openPhoto(file, signal) {
  const photo = (await inBrowser(file)) ?? (await throughService(file, signal));
  if (signal.aborted) URL.revokeObjectURL(photo.url);
  signal.throwIfAborted();
  return photo;
}

// Only for JPEG do all browsers agree with the service on which way is up.
async function inBrowser(file) {
  const image = new Image();
  try {
    if (new DataView(await file.slice(0, 2).arrayBuffer()).getUint16(0) !== 0xffd8) return null;
    image.src = URL.createObjectURL(file);
    await image.decode();
    return { url: image.src, width: image.naturalWidth, height: image.naturalHeight };
  } catch {
    URL.revokeObjectURL(image.src);
    return null; // The service will say what is wrong with it.
  }
}

async function throughService(file, signal) {
  const reply = await request("POST", "/preview", { form: { file }, signal });
  const [width, height] = reply.headers.get("Picture-Size").split(",").map(Number);
  return { url: URL.createObjectURL(await reply.blob()), width, height };
}
