// The figures that show where the time and the bandwidth went.
import {colorOf, colors} from './colors.js';
import {distinct} from './lists.js';
import {hasFailed} from './outcome.js';
/** @import {Section, Study} from './study.js' */
/** @import {Cost, Figure, Result, Series} from './types.js' */

/** @typedef {[name: string, time: number][]} Times */

/**
 * @param {Study} study
 * @param {Section} section
 */
function rowLabels(study, {points, free}) {
  return points.map(point => (hasFailed(point) ? '✕ ' : '') + study.nameOf(point, free));
}

/**
 * @param {Result} result
 * @param {Cost} cost
 */
function millisecondsPerIteration({sets = 0, iterations = 0}, cost) {
  return (1e3 * cost.seconds) / (sets * iterations);
}

/**
 * One point has a bar for each part of its time. Several have a stacked bar each.
 * @param {Study} study
 * @param {{title: string, unit: string, part: string, timesOf: (result: Result) => Times}} breakdown
 * @returns {Figure[]}
 */
function breakdownFigures(study, {title, unit, part, timesOf}) {
  const names = distinct(
    study.points.flatMap(({result}) =>
      timesOf(result)
        .filter(([, time]) => time > 0)
        .map(([name]) => name),
    ),
  );
  if (names.length === 0) return [];
  const section = study.section([], 40);
  const times = section.points.map(({result}) => new Map(timesOf(result)));
  const x = {title: unit};
  if (section.free.length === 0) {
    const data = names.map(name => ({value: times[0]?.get(name) ?? null}));
    return [
      study.captioned(section, {
        title,
        note: '',
        x,
        y: {title: part, labels: names},
        series: [{label: unit, color: colorOf(0), data}],
      }),
    ];
  }
  const series = names
    .map((label, number) => ({
      label,
      color: colorOf(number),
      data: times.map(some => ({value: some.get(label) ?? null})),
    }))
    .filter(({data}) => data.some(({value}) => value));
  const note = study.sweep.repeats > 1 ? 'Of the median run.' : '';
  return [
    study.captioned(section, {
      title,
      note,
      stacked: true,
      x,
      y: {title: 'Point', labels: rowLabels(study, section)},
      series,
    }),
  ];
}

/**
 * @param {Result} result
 * @returns {Times}
 */
function timedKernels(result) {
  return result.sets
    ? Object.entries(result.kernels ?? {}).map(([name, cost]) => [name, millisecondsPerIteration(result, cost)])
    : [];
}

/**
 * @param {Result} result
 * @returns {Times} These add up to the time of a solve.
 */
function solveStages(result) {
  if (result.solve_seconds === undefined) return [];
  /** @type {(whole: string, seconds: number, costs?: Record<string, Cost>) => Times} */
  const divided = (whole, seconds, costs = {}) => {
    /** @type {Times} */
    const parts = Object.entries(costs).map(([name, cost]) => [`${whole}: ${name.replaceAll('_', ' ')}`, cost.seconds]);
    const rest = Math.max(0, seconds - parts.reduce((sum, [, time]) => sum + time, 0));
    return [...parts, [parts.length > 0 ? `${whole}: other` : whole, rest]];
  };
  return [
    ...divided('set-up', result.setup_seconds ?? 0, result.stages),
    ...divided('solve', result.solve_seconds, result.kernels),
  ];
}

/** @param {Study} study */
export function timeFigures(study) {
  return [
    ...breakdownFigures(study, {
      title: 'Kernel times',
      unit: 'Time per iteration (ms)',
      part: 'Kernel',
      timesOf: timedKernels,
    }),
    ...breakdownFigures(study, {title: 'Time by stage', unit: 'Time (s)', part: 'Stage', timesOf: solveStages}),
  ];
}

/**
 * @param {Study} study
 * @returns {Figure[]}
 */
export function attemptFigures(study) {
  if (!study.anyResult(({attempts = []}) => attempts.length > (study.axes.length > 0 ? 1 : 0))) return [];
  const section = study.section([], 1);
  const attempts = section.points[0]?.result.attempts ?? [];
  return [
    study.captioned(section, {
      title: 'Time by attempt',
      note: 'Each solver goes on from the best x so far.',
      stacked: true,
      x: {title: 'Time (s)'},
      y: {title: 'Attempt', labels: attempts.map(({solver}, index) => `${index + 1}. ${solver}`)},
      series: [
        {label: 'set-up', color: colorOf(1), data: attempts.map(attempt => ({value: attempt.setup_seconds}))},
        {label: 'solve', color: colorOf(0), data: attempts.map(attempt => ({value: attempt.solve_seconds}))},
      ],
    }),
  ];
}

/**
 * @param {Study} study
 * @returns {Figure[]}
 */
export function bandwidthFigures(study) {
  if (!study.anyResult(result => result.achieved_gbs)) return [];
  const section = study.section([], 40);
  const results = section.points.map(point => point.result);
  const byKernel = section.free.length === 0;
  const kernels = Object.entries(results[0]?.kernels ?? {});
  const rows = byKernel
    ? [...kernels.map(([, cost]) => ({...results[0], achieved_gbs: cost.gbs})), ...results.slice(0, 1)]
    : results;
  return [
    study.captioned(section, {
      title: 'Achieved bandwidth against STREAM',
      note: 'The bytes that the kernels must move, beside the triad of the same run.',
      x: {title: 'Bandwidth (GB/s)'},
      y: byKernel
        ? {title: 'Kernel', labels: [...kernels.map(([name]) => name), 'all']}
        : {title: 'Point', labels: rowLabels(study, section)},
      series: [
        {label: 'achieved', color: colorOf(0), data: rows.map(row => ({value: row.achieved_gbs ?? null}))},
        {label: 'STREAM triad', color: colors.grey, data: rows.map(row => ({value: row.stream_gbs ?? null}))},
      ],
    }),
  ];
}

/**
 * Plots the V-cycle's time and bandwidth on each multigrid level, for one point.
 * @param {Study} study
 * @returns {Figure[]}
 */
export function levelFigures(study) {
  if (!study.anyResult(result => result.levels)) return [];
  const section = study.section([], 1);
  const result = section.points[0]?.result ?? {};
  const levels = result.levels ?? [];
  const y = {title: 'Multigrid level', labels: levels.map(({level}) => `level ${level}`)};
  /** @type {(read: (cost: Cost) => number | undefined) => Series[]} */
  const bySteps = read =>
    /** @type {const} */ (['smoother', 'residual', 'transfer', 'halo'])
      .map((step, number) => ({
        label: step,
        color: colorOf(number),
        data: levels.map(level => ({value: level[step].bytes ? (read(level[step]) ?? null) : null})),
      }))
      .filter(({data}) => data.some(({value}) => value !== null));
  return [
    {
      title: 'Time by multigrid level',
      note: 'Level 0 is the finest.',
      stacked: true,
      x: {title: 'Time per iteration (ms)'},
      y,
      series: bySteps(cost => millisecondsPerIteration(result, cost)),
    },
    {
      title: 'Bandwidth by multigrid level',
      note: 'A level that fits in cache can exceed the triad.',
      x: {title: 'Bandwidth (GB/s)'},
      y,
      series: bySteps(cost => cost.gbs),
    },
  ].map(figure => study.captioned(section, figure));
}
