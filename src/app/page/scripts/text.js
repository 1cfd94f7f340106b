// How numbers, dates and names are written.
import {distinct} from './lists.js';
/** @import {Line} from './types.js' */

/** A sweep or a series names its metric by one of these keys. */
export const metrics = {
  gflops: {name: 'Rating', unit: 'GFLOP/s', title: 'Rating (GFLOP/s)', best: 'Highest rating', isRate: true},
  seconds: {name: 'Time', unit: 's', title: 'Time (s)', best: 'Shortest time', isRate: false},
};

/**
 * A fraction gets four significant digits, however small it is.
 * @param {string | number | null | undefined} value
 */
export function formatValue(value) {
  if (typeof value !== 'number') return value ?? '–';
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-3)) return Number(value.toPrecision(4)).toExponential();
  return value.toLocaleString('en', size >= 1000 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 4});
}

/**
 * Writes a large quantity with an SI prefix, as in "1.26 GJ".
 * @param {number} value
 * @param {string} unit
 */
export function withPrefix(value, unit) {
  const prefixes = ['', 'k', 'M', 'G', 'T'];
  const step = prefixes.filter((_, power) => power > 0 && value >= 1000 ** power).length;
  return `${formatValue(value / 1000 ** step)} ${prefixes[step]}${unit}`;
}

/**
 * Quotes a text that a shell would not take as it is.
 * @param {string} text
 */
export function shellWord(text) {
  return /^[\w.,-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} share */
export function signedPercent(share) {
  return (share < 0 ? '' : '+') + percent(share);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatValue(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {string} iso A time in UTC, as ISO 8601 writes it. */
export function formatTime(iso) {
  return `${iso.slice(0, 10)} ${iso.slice(11, 19)}`;
}

/**
 * Returns a line for each text. Those after the first few are folded away.
 * @param {string[]} texts
 * @param {number} shown
 * @param {Line['tone']} [tone]
 * @returns {Line[]}
 */
export function listing(texts, shown, tone) {
  const lines = texts.map(text => ({text, tone}));
  const folded = lines.slice(shown);
  return folded.length < 2
    ? lines
    : [...lines.slice(0, shown), {text: `${formatValue(folded.length)} more`, tone, folded}];
}

/**
 * Leaves out the middle of a long text.
 * @param {string} text
 * @param {number} longest
 */
export function abbreviated(text, longest) {
  const letters = [...text];
  const kept = (longest - 1) >> 1;
  return letters.length <= longest ? text : `${letters.slice(0, kept).join('')}…${letters.slice(-kept).join('')}`;
}

/**
 * Returns a short name for each label, and never the same for two. A path keeps only the folders
 * that tell it from the others.
 * @param {string[]} labels
 */
export function shortNames(labels) {
  const longest = 40;
  const paths = labels.map(label => (label.includes(' ') && label.length <= longest ? [label] : label.split('/')));
  const fileNames = paths.map(path => path[path.length - 1]);
  /** @type {(part: string, place: number, path: string[]) => boolean} */
  const isTelling = (part, place, path) => place === path.length - 1 || paths.some(other => other[place] !== part);
  const telling =
    distinct(fileNames).length === labels.length ? fileNames : paths.map(path => path.filter(isTelling).join('/'));
  const names = telling.map(name => abbreviated(name, longest));
  return distinct(names).length === labels.length ? names : names.map((name, index) => `${index + 1}: ${name}`);
}
