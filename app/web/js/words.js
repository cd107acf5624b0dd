// Numbers and metadata, as people read them.

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** A chance. It is never shown as certain. */
export const percent = (chance) => (chance < 0.01 ? "<1%" : `${Math.min(99, Math.round(100 * chance))}%`);

export function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}
