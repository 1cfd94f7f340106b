// The figures that show how a sweep's results change along its axes.
import {colors} from './colors.js';
import {distinct, extent} from './lists.js';
import {hasFailed} from './outcome.js';
import {counted} from './text.js';
/** @import {Study} from './study.js' */
/** @import {Axis, Datum, Figure, Point, Result, Series} from './types.js' */

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {string} title
 * @property {string} note
 * @property {(point: Point) => number | null | undefined} read
 * @property {(point: Point) => [number, number]} [range]
 * @property {'count'} [kind]
 */

/** @type {Record<string, string | undefined>} */
const axisUnits = {
  size: 'points a side, per rank',
  nx: 'points',
  ny: 'points',
  nz: 'points',
  rt: 's',
  threads: 'per rank',
};

/**
 * @param {number[]} values
 * @param {number} factor
 */
function spansFactor(values, factor) {
  const [least, most] = extent(values);
  return least > 0 && most >= factor * least;
}

/** @param {Point} point */
function coresOf({result}) {
  return (result.ranks ?? 0) * (result.threads ?? 0);
}

/**
 * An axis of numbers gives lines, and any other gives bars.
 * @param {Study} study
 * @param {string} axis
 * @param {Measure} measure
 */
function alongAxis(study, axis, {name, title, note, read, range, kind}) {
  const numeric = study.isNumeric(axis);
  // Hundreds of rows with several bars each would make a canvas taller than browsers allow.
  const section = study.section([axis], numeric || study.labelsOf(axis).length <= 60 ? 8 : 1);
  /** @type {(point: Point | undefined) => Datum} */
  const datumOf = point => {
    if (!point) return {value: null};
    const value = study.valueAt(point) === null ? null : (read(point) ?? null);
    return {
      at: Number(point.axes[axis]),
      value,
      range: value === null ? undefined : range?.(point),
      failed: hasFailed(point),
    };
  };
  const series = study.seriesOf(section).map(({label, color, points}) => {
    const row = numeric
      ? [...points].sort((a, b) => Number(a.axes[axis]) - Number(b.axes[axis]))
      : study.labelsOf(axis).map(step => points.find(point => point.axes[axis] === step));
    return {label: label || name, color, data: row.map(datumOf)};
  });
  const values = series.flatMap(({data}) => data.flatMap(({value}) => value ?? []));
  /** @type {Axis} */
  const measured = {title, kind: spansFactor(values, 30) ? 'log' : kind};
  const axisTitle = axisUnits[axis] ? `${axis} (${axisUnits[axis]})` : axis;
  const ticks = study
    .labelsOf(axis)
    .map(Number)
    .sort((a, b) => a - b);
  /** @type {[Axis, Axis]} */
  const [x, y] = numeric
    ? [{title: axisTitle, ticks, kind: spansFactor(ticks, 10) ? 'log' : undefined}, measured]
    : [measured, {title: axisTitle, labels: study.namesOf(axis)}];
  return study.captioned(section, {title: `${name} by ${axis}`, note, x, y, series});
}

/**
 * Plots the metric along every axis, and some other figures if they vary.
 * @param {Study} study
 * @returns {Figure[]}
 */
export function measureFigures(study) {
  if (study.measured.length === 0) return [];
  const {repeats} = study.sweep;
  const note = repeats > 1 ? `Medians of ${repeats} runs; whiskers span the least to the most.` : 'One run each.';
  /** @param {Measure} measure */
  const varies = ({read}) => distinct(study.measured.map(point => read(point) ?? null)).length > 1;
  /** @type {Measure} */
  const metric = {...study.metric, note, read: point => study.valueAt(point), range: point => study.rangeAt(point)};
  /** @type {Measure} */
  const iterations = {
    name: 'Iterations',
    title: 'Iterations',
    note: '',
    kind: 'count',
    read: ({result}) => result.iterations,
  };
  /** @type {Measure[]} */
  const others = [
    {
      name: 'Data exchanged',
      title: 'Sent by all ranks (MB)',
      note: '',
      read: ({result}) => result.bytes_exchanged && result.bytes_exchanged / 1e6,
    },
    {
      name: 'Energy efficiency',
      title: 'GFLOP/s per watt',
      note: 'Of the parts that could be measured.',
      read: ({result}) => result.gflops_per_watt,
    },
  ];
  return [
    ...[metric, ...[iterations].filter(varies)].flatMap(measure =>
      study.axes.map(axis => alongAxis(study, axis, measure)),
    ),
    ...others.filter(varies).map(measure => alongAxis(study, study.axes[0], measure)),
  ];
}

/**
 * @param {Result} before
 * @param {Result} after
 */
function isOneStep(before, after) {
  const changed = /** @type {const} */ (['format', 'ordering', 'techniques']).filter(
    key => String(before[key]) !== String(after[key]),
  );
  return (
    changed.length === 1 &&
    before.equations === after.equations &&
    before.ranks === after.ranks &&
    before.threads === after.threads
  );
}

/**
 * Named cases are an ablation if each changes one thing of the case before: its format, ordering or techniques.
 * @param {Study} study
 * @returns {Figure[]}
 */
export function ablationFigures(study) {
  if (!study.metric.isRate || !study.axes.includes('case')) return [];
  const section = study.section(['case'], 1);
  const {points} = section;
  const ratings = points.flatMap(point => study.valueAt(point) ?? []);
  if (ratings.length < study.labelsOf('case').length) return [];
  if (!points.slice(1).every((point, index) => isOneStep(points[index].result, point.result))) return [];
  /** @type {(label: string, color: string, read: (now: number, last: number) => number) => Series} */
  const share = (label, color, read) => ({
    label,
    color,
    data: ratings.map((now, index) => ({
      value: read(now, ratings[index - 1] ?? now),
      range: color === colors.gain ? study.rangeAt(points[index]) : undefined,
    })),
  });
  return [
    study.captioned(section, {
      title: 'Ablation: what each step adds',
      note: "Grey and green together are the step's rating. Whiskers span its runs, if there are several.",
      stacked: true,
      x: {title: study.metric.title},
      y: {title: 'Step', labels: study.namesOf('case')},
      series: [
        share('at the start, or from the steps before', colors.grey, Math.min),
        share('gained', colors.gain, (now, last) => Math.max(now - last, 0)),
        share('lost', colors.loss, (now, last) => Math.max(last - now, 0)),
      ],
    }),
  ];
}

/**
 * @param {Study} study
 * @returns {Figure[]}
 */
export function scalingFigures(study) {
  const casesGrow = distinct(study.points.map(({options}) => `${options.ranks} ${options.threads}`)).length > 1;
  const along = study.axes.find(axis => axis === 'ranks' || axis === 'threads') ?? (casesGrow ? 'case' : '');
  const section = study.section([along], 7);
  const groups = study
    .seriesOf(section)
    .map(group => ({...group, points: group.points.filter(point => study.valueAt(point) !== null)}));
  if (!study.axes.includes(along) || !groups.some(({points}) => distinct(points.map(coresOf)).length > 1)) return [];
  const ticks = distinct(groups.flatMap(({points}) => points.map(coresOf))).sort((a, b) => a - b);
  /** @param {Point} point */
  const speedOf = point => Number(study.valueAt(point)) ** (study.metric.isRate ? 1 : -1);
  /** @type {Series[]} */
  const series = groups.map(({label, color, points}) => {
    const [first] = points.sort((a, b) => coresOf(a) - coresOf(b));
    const data = points.map(point => ({
      at: coresOf(point),
      value: (speedOf(point) / speedOf(first)) * (coresOf(first) / ticks[0]),
    }));
    return {label: label || 'measured', color, data};
  });
  series.push({
    label: 'ideal',
    color: colors.grey,
    style: 'dashed',
    data: ticks.map(at => ({at, value: at / ticks[0]})),
  });
  const kind = spansFactor(ticks, 16) ? 'log' : undefined;
  return [
    study.captioned(section, {
      title: 'Scaling',
      note: `Speed over that on ${counted(ticks[0], 'core')}. Each line starts on the ideal one.`,
      x: {title: 'Cores (ranks × threads)', ticks, kind},
      y: {title: 'Speed-up (×)', kind},
      series,
    }),
  ];
}
