// Turn on siglip: say what it downloads, fetch that with progress, and have the pictures described.

import { call, get, pause, SLOW } from "./api.js";
import { $ } from "./dom.js";
import { onClick } from "./feedback.js";
import { bound, on, refresh, store } from "./store.js";

const NAME = "siglip";
const POLL_MILLISECONDS = 200;
const [note, bar, button] = [$("#look-note"), $("#look-progress"), $("#look-on")];
const row = () => store.descriptors.find(({ name }) => name === NAME);

function draw() {
  if (!bar.hidden) return;
  const { descriptors, filling, unavailable } = store.collection;
  const { ready, megabytes, source, licence } = row().download;
  button.hidden = descriptors.includes(NAME) && !unavailable.includes(NAME);
  if (!button.hidden)
    note.textContent = ready
      ? "The service has what it needs."
      : `The service will download ${megabytes} MB from ${source} (${licence}).`;
  else if (filling.includes(NAME))
    note.textContent = "Your pictures are being described. Import shows how far that is.";
  else note.textContent = "It is on. To turn it off, see Stored descriptors below.";
}

onClick(button, async () => {
  const at = bound();
  Object.assign(bar, { hidden: false, value: 0 });
  try {
    for (let retry = true; retry || !row().download.ready; retry = false) {
      const now = (row().download = await call("POST", `descriptors/${NAME}/download?retry=${retry}`));
      bar.value = now.fetched;
      note.textContent = now.fetched < 1 ? `Downloading ${now.megabytes} MB…` : "Preparing…";
      await pause(POLL_MILLISECONDS);
    }
    await call("PATCH", at(), { json: { descriptors: [...(await get(at())).descriptors, NAME] }, ...SLOW });
  } finally {
    bar.hidden = true;
    draw();
  }
  await refresh();
});

for (const event of ["switched", "changed"]) on(event, draw);
