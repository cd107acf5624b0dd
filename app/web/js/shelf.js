// The last few photos that were searched by. They stay in this browser, so that a reload or Back finds them.

const KEPT = 8;
const inMemory = new Map(); // In case the browser keeps nothing.

const outcome = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );

async function withShelf(work) {
  try {
    const opening = indexedDB.open(`texturefind ${location.pathname}`);
    opening.onupgradeneeded = () => opening.result.createObjectStore("photos");
    const database = await outcome(opening);
    const result = await work(database.transaction("photos", "readwrite").objectStore("photos"));
    database.close();
    return result;
  } catch {
    return undefined;
  }
}

/** Keep these shots, and give the id for the address. */
export async function keepPhoto(files) {
  const id = Date.now().toString(36);
  inMemory.set(id, files);
  for (const old of [...inMemory.keys()].slice(0, -KEPT)) inMemory.delete(old);
  await withShelf(async (shelf) => {
    shelf.put(files, id);
    for (const old of (await outcome(shelf.getAllKeys())).slice(0, -KEPT)) shelf.delete(old);
  });
  return id;
}

export const keptPhoto = async (id) => inMemory.get(id) ?? withShelf((shelf) => outcome(shelf.get(id)));

export const forgetPhotos = () => withShelf((shelf) => outcome(shelf.clear()));
