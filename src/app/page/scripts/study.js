// A sweep's points, and the ways to cut through its axes.
import {colorOf} from './colors.js';
import {distinct, groupsOf} from './lists.js';
import {failureOf, hasFailed} from './outcome.js';
import {metrics, shortNames} from './text.js';
/** @import {Figure, Menu, Point, Result, Sweep} from './types.js' */

/**
 * @typedef {object} Section The points that one figure has room for.
 * @property {Point[]} points
 * @property {string[]} free These axes tell the figure's series or rows apart.
 * @property {string[]} held These axes have the values that their menus show.
 */

export class Study {
  /**
   * @param {Sweep} sweep
   * @param {(name: string, options: string[]) => number | undefined} choiceOf Returns the reader's choice in a menu.
   */
  constructor(sweep, choiceOf) {
    this.sweep = sweep;
    this.points = sweep.points;
    this.metric = metrics[sweep.metric];
    this.measured = this.points.filter(point => this.valueAt(point) !== null);
    /** @type {Map<string, {labels: string[], names: string[]}>} */
    this.steps = new Map(
      sweep.axes.map(axis => {
        const labels = distinct(this.points.map(point => point.axes[axis]));
        return [axis, {labels, names: shortNames(labels)}];
      }),
    );
    /** Only these axes have more than one value. */
    this.axes = sweep.axes.filter(axis => this.labelsOf(axis).length > 1);
    const central = this.centralPoint();
    /** @type {Menu[]} */
    this.menus = this.axes.map(name => {
      const options = this.namesOf(name);
      return {name, options, chosen: choiceOf(name, options) ?? this.stepOf(central, name)};
    });
  }

  /** @param {Point} point */
  valueAt(point) {
    return point[this.sweep.metric] ?? null;
  }

  /**
   * @param {Point} point
   * @returns {[number, number]} The least and the greatest value of the point's runs.
   */
  rangeAt(point) {
    return [point[`${this.sweep.metric}_min`] ?? NaN, point[`${this.sweep.metric}_max`] ?? NaN];
  }

  /** @param {string} axis */
  labelsOf(axis) {
    return this.steps.get(axis)?.labels ?? [];
  }

  /** @param {string} axis */
  namesOf(axis) {
    return this.steps.get(axis)?.names ?? [];
  }

  /**
   * @param {Point} point
   * @param {string} axis
   */
  stepOf(point, axis) {
    return this.labelsOf(axis).indexOf(point.axes[axis]);
  }

  /** @param {string} axis */
  isNumeric(axis) {
    return this.labelsOf(axis).every(label => label.trim() !== '' && Number.isFinite(Number(label)));
  }

  /** @param {(result: Result) => unknown} has */
  anyResult(has) {
    return this.points.some(point => has(point.result));
  }

  /**
   * A value that is only a quantity or a switch needs its axis' name.
   * @param {Point} point
   * @param {string[]} axes
   */
  nameOf(point, axes = this.axes) {
    const names = axes.map(axis => {
      const name = this.namesOf(axis)[this.stepOf(point, axis)];
      return /^([-+.\de]+%?|true|false|auto|none)$/.test(name) ? `${axis} ${name}` : name;
    });
    return names.join(', ');
  }

  /** The menus start at the measured point that is at the middle of the most axes. */
  centralPoint() {
    /** @param {Point} point */
    const score = point =>
      this.axes.filter(axis => this.stepOf(point, axis) === this.labelsOf(axis).length >> 1).length;
    return this.measured.reduce((a, b) => (score(b) > score(a) ? b : a), this.measured[0] ?? this.points[0]);
  }

  /**
   * Lets the axes `along` vary, and as many others as give at most `limit` combinations. It holds the rest.
   * @param {string[]} along
   * @param {number} limit
   * @returns {Section}
   */
  section(along, limit) {
    const others = this.axes.filter(axis => !along.includes(axis));
    /** @type {string[]} */
    const held = [];
    let room = limit;
    for (const axis of [...others].sort((a, b) => Number(this.isNumeric(a)) - Number(this.isNumeric(b)))) {
      const count = this.labelsOf(axis).length;
      if (count <= room) room /= count;
      else held.push(axis);
    }
    const menus = this.menus.filter(({name}) => held.includes(name));
    return {
      points: this.points.filter(point => menus.every(({name, chosen}) => this.stepOf(point, name) === chosen)),
      free: others.filter(axis => !held.includes(axis)),
      held,
    };
  }

  /**
   * Groups the points by the free axes. A colour follows from those alone, so no menu changes it.
   * @param {Section} section
   */
  seriesOf({points, free}) {
    /** @param {Point} point */
    const numberOf = point =>
      free.reduce((number, axis) => number * this.labelsOf(axis).length + this.stepOf(point, axis), 0);
    return groupsOf(points, numberOf).map(group => ({
      label: this.nameOf(group[0], free),
      color: colorOf(numberOf(group[0])),
      points: group,
    }));
  }

  /**
   * Adds to a figure the values of the axes that it holds, and the reasons of its failed points.
   * @param {Section} section
   * @param {Figure} figure
   * @returns {Figure}
   */
  captioned({points, held}, figure) {
    const fixed = this.menus
      .filter(({name}) => held.includes(name))
      .map(({name, options, chosen}) => `${name} ${options[chosen]}`);
    const failed = this.axes.length > 0 ? points.filter(hasFailed) : [];
    const varying = this.axes.filter(axis => !held.includes(axis));
    return {
      ...figure,
      note: figure.note + (fixed.length > 0 ? ` At ${fixed.join(', ')}.` : ''),
      held,
      failures: failed.map(point => `✕ ${this.nameOf(point, varying) || this.nameOf(point)} – ${failureOf(point)}`),
    };
  }
}
