// Helpers for lists.

/**
 * @template T
 * @param {T[]} values
 */
export function distinct(values) {
  return [...new Set(values)];
}

/**
 * Returns the groups in the order of their first members.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} keyOf
 */
export function groupsOf(items, keyOf) {
  /** @type {Map<unknown, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/**
 * Returns the least and the greatest value. `Math.min` cannot take a list of any length.
 * @param {number[]} values
 * @returns {[number, number]}
 */
export function extent(values) {
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}
