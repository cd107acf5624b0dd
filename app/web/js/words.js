// Numbers and metadata, as people read them.

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** A chance. It is never shown as certain. */
export const percent = (chance) => (chance < 0.01 ? "<1%" : `${Math.min(99, Math.round(100 * chance))}%`);

export const figure = (number) =>
  Math.abs(number) < 1e6 ? String(Number(number.toPrecision(3))) : number.toExponential(2);

/** Whether a value fits on a card. */
export const isBrief = (value) =>
  [value].flat().every((each) => typeof each !== "object") && plain(value).length <= 100;

export function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join(typeof value[0] === "object" ? "\n" : ", ");
  if (value && typeof value === "object")
    return Object.entries(value)
      .map(([name, inner]) => `${name}: ${plain(inner)}`)
      .join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}
