// Open a photo for showing. Its size is the one that the service will see, which regions refer to.

import { request } from "./api.js";

const HEADER_BYTES = 2_000_000;

/** Gives `{url, width, height}`. Revoke the URL when done. */
export async function openPhoto(file, signal) {
  const photo = (await inBrowser(file)) ?? (await throughService(file, signal));
  if (signal.aborted) URL.revokeObjectURL(photo.url);
  signal.throwIfAborted();
  return photo;
}

// Browsers agree with the service on which way is up only for JPEG, and only if XMP does not say it.
async function inBrowser(file) {
  const image = new Image();
  try {
    const header = new TextDecoder("latin1").decode(await file.slice(0, HEADER_BYTES).arrayBuffer());
    if (!header.startsWith("\xff\xd8") || /tiff:Orientation(="|>)[2-8]/.test(header)) return null;
    image.src = URL.createObjectURL(file);
    await image.decode();
    return { url: image.src, width: image.naturalWidth, height: image.naturalHeight };
  } catch {
    URL.revokeObjectURL(image.src);
    return null; // The service will say what is wrong with it.
  }
}

async function throughService(file, signal) {
  const reply = await request("POST", "preview", { form: { file }, signal });
  const [width, height] = reply.header("Picture-Size").split(",").map(Number);
  return { url: URL.createObjectURL(reply.blob), width, height };
}
