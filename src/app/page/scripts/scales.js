// Turns an axis into a scale of Chart.js, with labels that fit the room that there is.
import {colors} from './colors.js';
import {extent} from './lists.js';
import {formatTime, formatValue} from './text.js';
/** @import {Axis} from './types.js' */

/**
 * @typedef {object} Ticks
 * @property {number[]} ticks
 * @property {[number, number]} [span] By default, the axis ends at its first and last tick.
 * @property {(tick: number) => string} [write]
 */

/** A letter of the plots' font is seldom wider than so many pixels. */
const letterWidth = 7.5;

/**
 * Breaks a label into lines, between words where it can.
 * @param {string} label
 * @param {number} pixels
 */
export function wrapped(label, pixels) {
  const letters = Math.max(8, Math.floor(pixels / letterWidth));
  const line = new RegExp(`.{1,${letters}}(?= |$)|.{1,${letters - 1}}[-/:_,]|.{1,${letters}}`, 'gu');
  return (label.match(line) ?? ['']).map(text => text.trim());
}

/**
 * Returns round numbers from zero. The axis ends just beyond the values, so that they fill it.
 * @param {number[]} values
 * @param {number} count There are at most so many steps.
 * @param {number} leastStep
 * @returns {Ticks}
 */
function fromZero(values, count, leastStep) {
  const end = 1.04 * (Math.max(extent(values)[1], leastStep) || 1);
  const power = 10 ** Math.floor(Math.log10(end / count));
  const step = Math.max(leastStep, power * ([1, 2, 5].find(digit => digit * power * count >= end) ?? 10));
  const ticks = Array.from({length: Math.floor(end / step) + 1}, (_, index) => Number((index * step).toPrecision(6)));
  return {ticks, span: [0, end]};
}

/**
 * Returns powers of ten around the values. A bar needs some length, so the least is never on the edge.
 * @param {number[]} values
 */
function decades(values) {
  const [least, most] = extent(values.filter(value => value > 0).map(Math.log10));
  if (least > most) return [1, 10];
  const step = Math.max(1, Math.ceil((most - least) / 6));
  const first = step * Math.floor((least - 0.1) / step);
  const count = Math.ceil((most - first) / step) + 1;
  return Array.from({length: count}, (_, index) => Number(`1e${Math.max(-307, Math.min(308, first + index * step))}`));
}

/**
 * Returns round times around the values, in milliseconds, and the way to write them.
 * @param {number[]} values
 * @returns {Ticks}
 */
function dates(values) {
  const [minute, hour, day] = [60e3, 3600e3, 86400e3];
  const [first, last] = extent(values);
  const steps = [
    1e3,
    5e3,
    15e3,
    minute,
    5 * minute,
    15 * minute,
    hour,
    3 * hour,
    12 * hour,
    day,
    2 * day,
    7 * day,
    28 * day,
  ];
  const step = steps.find(size => last - first <= 8 * size) ?? 28 * day * Math.ceil((last - first) / (8 * 28 * day));
  const start = step * Math.floor(first / step);
  const ticks = Array.from({length: Math.floor((last - start) / step) + 2}, (_, index) => start + index * step);
  const [from, to] = step >= day ? [0, 10] : step >= minute ? [5, 16] : [11, 19];
  return {ticks, write: time => formatTime(new Date(time).toISOString()).slice(from, to)};
}

/** @param {number} value */
function tickText(value) {
  const short = Number(value.toPrecision(2)) === value;
  return value >= 1e5 && short ? value.toExponential().replace('+', '') : formatValue(value);
}

/**
 * Chart.js skips ticks as if they were evenly spaced, so this picks those whose labels have room.
 * @param {number[]} ticks In rising order.
 * @param {(tick: number) => number} pixelOf
 * @param {(tick: number) => number} sizeOf
 */
function withRoom(ticks, pixelOf, sizeOf) {
  let taken = -Infinity;
  return ticks.filter(tick => {
    if (pixelOf(tick) - sizeOf(tick) / 2 < taken) return false;
    taken = pixelOf(tick) + sizeOf(tick) / 2;
    return true;
  });
}

/** @param {Axis} axis */
function commonOptions(axis) {
  return {title: {display: true, text: axis.title}, grid: {color: colors.grid}};
}

/**
 * @param {Axis} axis
 * @param {string[][]} labels The lines of each row's label.
 */
export function rowScale(axis, labels) {
  const ticks = {autoSkip: false, callback: (/** @type {number | string} */ row) => labels[Number(row)]};
  return {...commonOptions(axis), type: /** @type {const} */ ('category'), grid: {display: false}, ticks};
}

/**
 * @param {Axis} axis
 * @param {number[]} values All that the axis must span.
 * @param {number} width A horizontal axis is at least so many pixels long. This is 0 for a vertical one.
 * @returns {Ticks}
 */
function ticksOf({kind, ticks}, values, width) {
  if (ticks) return {ticks};
  if (kind === 'date') return dates(values);
  if (kind === 'log') return {ticks: decades(values)};
  return fromZero(values, width > 0 ? Math.min(10, width / 35) : 8, kind === 'count' ? 1 : 0);
}

/**
 * @param {Axis} axis
 * @param {number[]} values
 * @param {number} width
 */
export function numberScale(axis, values, width) {
  const log = axis.kind === 'log';
  const {ticks, span: [min, max] = extent(ticks), write = tickText} = ticksOf(axis, values, width);
  const place = log ? Math.log : Number;
  /** @param {number} tick */
  const pixelOf = tick => (width * (place(tick) - place(min))) / (place(max) - place(min));
  const shown = width > 0 ? withRoom(ticks, pixelOf, tick => letterWidth * (write(tick).length + 1)) : ticks;
  return {
    ...commonOptions(axis),
    type: /** @type {'linear' | 'logarithmic'} */ (log ? 'logarithmic' : 'linear'),
    min,
    max,
    /** @param {{ticks: {value: number}[]}} built */
    afterBuildTicks(built) {
      built.ticks = shown.map(value => ({value}));
    },
    ticks: {callback: (/** @type {number | string} */ value) => write(Number(value)), autoSkip: false, maxRotation: 0},
  };
}
