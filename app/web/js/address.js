// Everything that the user has chosen is in the address, so Back, a reload and a bookmark all bring it back.
//
//   collection, view                              where the user is
//   photo, point, region, scene; or like; text    what is searched by
//   filter, colour, descriptor, metric, k         how
//   contains, shown                               the catalogue's list
//   days, only                                    the history's
//   material, image                               the open material

const listeners = [];
let leaving = Promise.resolve();
let arrivedAt = history.state?.scroll;

/** `listener(travelled)` is called after every change. `travelled` means Back, Forward or a typed address. */
export const onAddress = (listener) => listeners.push(listener);
const announce = (travelled) => listeners.forEach((listener) => listener(travelled));

export const place = () => ({
  view: "search",
  ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
});

const hashOf = (fields) =>
  `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null && value !== ""))}`;

/** The address with these changes, and with no open material. Another collection keeps only view and photo. */
export function link(changes) {
  const { collection, view, photo, material, image, ...rest } = place();
  const kept = (changes.collection ?? collection) === collection ? rest : {};
  return hashOf({ collection, view, photo, ...kept, ...changes });
}

/** Go somewhere, as a step that Back undoes. */
export async function go(changes) {
  await leaving;
  if (link(changes) === location.hash) return;
  const stays = changes.material ? { scroll: scrollY, opened: true } : null;
  noteScroll();
  arrivedAt = 0;
  history[place().material && history.state?.opened ? "replaceState" : "pushState"](stays, "", link(changes));
  announce(false);
}

/** Change the present place, without a step for Back. */
export function amend(changes) {
  history.replaceState(history.state, "", hashOf({ ...place(), ...changes }));
  announce(false);
}

/** Take the open material out of the address, by going back if opening it was a step. */
export function leaveMaterial() {
  if (!history.state?.opened) return amend({ material: null, image: null });
  leaving = new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
  history.back();
}

/** Scroll to where the user was at this step of the history. */
export const restoreScroll = () => arrivedAt && scrollTo(0, arrivedAt);

const noteScroll = () => history.replaceState({ ...history.state, scroll: scrollY }, "");

/** Make a link go to `changes` from wherever the user is when it is pressed. */
export function leadTo(anchor, changes) {
  anchor.href = link(changes);
  anchor.onclick = (event) => {
    anchor.href = link(changes);
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return anchor;
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  arrivedAt = history.state?.scroll;
  announce(true);
});
addEventListener("scrollend", noteScroll);
addEventListener("beforeunload", noteScroll);
