// The page of a sweep. A single result is a sweep of one point.
import {ablationFigures, measureFigures, scalingFigures} from './axis_figures.js';
import {attemptFigures, bandwidthFigures, levelFigures, timeFigures} from './cost_figures.js';
import {rankFigures, residualFigures, setFigures} from './curve_figures.js';
import {distinct} from './lists.js';
import {failureOf, hasFailed} from './outcome.js';
import {canPlot} from './plot.js';
import {resultSummary} from './result_summary.js';
import {screeningView} from './screening.js';
import {sweepSummary} from './sweep_summary.js';
import {tableOf} from './table.js';
import {abbreviated, formatTime, listing, percent} from './text.js';
/** @import {Study} from './study.js' */
/** @import {Column} from './table.js' */
/** @import {Line, NumberKey, Point, View} from './types.js' */

/** Each returns no figure if the results lack its data. */
const figureMakers = [
  measureFigures,
  ablationFigures,
  scalingFigures,
  attemptFigures,
  timeFigures,
  bandwidthFigures,
  levelFigures,
  residualFigures,
  setFigures,
  rankFigures,
];

/**
 * Lists the values that the results have under a key.
 * @param {Study} study
 * @param {'device' | 'kokkos' | 'hosts' | 'job_id' | 'version' | 'commit' | 'compiler' | 'flags' | 'mpi'} key
 */
function listed(study, key) {
  return abbreviated(distinct(study.points.flatMap(({result}) => result[key] ?? [])).join(', '), 200);
}

/**
 * @param {Study} study
 * @returns {Line[]}
 */
function originLines(study) {
  const [started] = study.points.flatMap(({result}) => result.started ?? []).sort();
  if (!started) return [];
  const [hosts, job] = [listed(study, 'hosts'), listed(study, 'job_id')];
  const origin = `started ${formatTime(started)} UTC on ${hosts}${job && `, job ${job}`}`;
  const processor = `${listed(study, 'device')} (${listed(study, 'kokkos')})`;
  return [{text: `xhpcg ${study.sweep.of}, ${origin}; ${processor}`, tone: 'note'}];
}

/** @param {Study} study */
function pointTable(study) {
  /** @type {(title: string, key: NumberKey) => Column<Point>} */
  const figure = (title, key) => ({title, read: ({result}) => result[key]});
  const single = study.points.length === 1;
  return tableOf(
    single ? 'Result' : 'Points',
    study.points,
    [
      ...study.sweep.axes.map(axis => /** @type {Column<Point>} */ ({title: axis, read: point => point.axes[axis]})),
      {title: study.metric.title, read: point => study.valueAt(point)},
      {title: 'Status', read: point => point.status},
      {title: 'Spread', read: point => (point.repeats > 1 ? point.spread : null), write: percent},
      figure('Iterations', 'iterations'),
      {title: 'True residual', read: ({result}) => (result.tolerance === undefined ? null : result.residual)},
      figure('Achieved (GB/s)', 'achieved_gbs'),
      figure('STREAM (GB/s)', 'stream_gbs'),
      figure('Power (W)', 'watts'),
      figure('GFLOP/s per watt', 'gflops_per_watt'),
      figure('Equations', 'equations'),
      figure('Rows', 'rows'),
      figure('Nonzeros', 'nonzeros'),
      {title: 'Ranks × threads', read: ({result}) => result.ranks && `${result.ranks} × ${result.threads}`},
      {title: 'Reason', read: point => (hasFailed(point) && !single ? failureOf(point) : '')},
    ],
    hasFailed,
  );
}

/**
 * @param {Study} study
 * @returns {Line[]}
 */
function buildLines(study) {
  const {points} = study;
  if (!listed(study, 'version')) return [];
  const common = Object.entries(points[0].options).filter(([name, text]) =>
    points.every(({options}) => options[name] === text),
  );
  const warnings = distinct(points.flatMap(({result}) => result.warnings ?? [])).map(text => `Warning: ${text}`);
  const program = `Strata HPCG ${listed(study, 'version')}, commit ${listed(study, 'commit')}`;
  return [
    {text: `${program}; ${listed(study, 'compiler')} ${listed(study, 'flags')}; ${listed(study, 'mpi')}`},
    {text: common.map(([name, text]) => `${name}: ${text}`).join('; ')},
    ...listing(warnings, 5, 'bad'),
  ];
}

/**
 * @param {Study} study
 * @returns {View}
 */
export function sweepView(study) {
  const single = study.points.length === 1 ? study.points[0] : undefined;
  const {screening, nodes} = single?.result ?? {};
  const screened = screening && nodes ? screeningView(screening, nodes) : {lines: [], figures: [], tables: []};
  const figures = [...screened.figures, ...figureMakers.flatMap(make => make(study))];
  return {
    title: study.sweep.title,
    lines: [...originLines(study), ...screened.lines, ...(single ? resultSummary(study, single) : sweepSummary(study))],
    menus: study.menus.filter(({name}) => canPlot && figures.some(({held}) => held?.includes(name))),
    figures,
    tables: [...screened.tables, pointTable(study)],
    footer: buildLines(study),
  };
}
