// Every word of the widget. An attribute such as `text-choose="Foto wählen"` replaces one.

export const TEXTS = {
  invite: "Find a product from a photo",
  hint: "Take, drop or paste a photo of a room or a sample.",
  take: "Take a photo",
  choose: "Choose a photo",
  photo: "Your photo",
  tap: "Tap another surface to search for that.",
  surface: "Search this surface instead ({share}% of the photo)",
  kept: "Your photo is kept for {days} days, and the shop may add it to its catalogue to improve this search.",
  searching: "Searching…",
  found: "This looks like {name}",
  possibly: "It could be one of these",
  absent: "We have nothing quite like it. These come closest",
  nearest: "These come closest",
  none: "Nothing was found.",
  similar: "Similar products",
  from: "from {price}",
  unreadable: "That picture cannot be used. Try another photo.",
  busy: "The search is busy. Try again in a moment.",
  failed: "The search is not available just now.",
  retry: "Try again",
};
