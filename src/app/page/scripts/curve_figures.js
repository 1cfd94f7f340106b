// The figures that follow a result over its iterations, its timed sets and its ranks.
import {colorOf, colors} from './colors.js';
import {distinct, extent} from './lists.js';
import {hasFailed} from './outcome.js';
import {formatValue} from './text.js';
/** @import {Study} from './study.js' */
/** @import {Curve, Datum, Figure, RankTimes, Result, Series} from './types.js' */

/**
 * Returns a dashed line from one end of the data to the other.
 * @param {string} label
 * @param {number} value
 * @param {Datum[]} data
 * @returns {Series}
 */
export function levelLine(label, value, data) {
  return {
    label,
    color: colors.ink,
    style: 'dashed',
    data: extent(data.map(({at}) => at ?? 0)).map(at => ({at, value})),
  };
}

/**
 * Leaves out zeros, which a logarithmic axis has no place for.
 * @param {Curve<number> | undefined} curve
 * @param {number} first The place of the first value.
 * @returns {Datum[]}
 */
function curveData(curve, first) {
  return (curve ?? []).filter(([, value]) => value > 0).map(([index, value]) => ({at: index + first, value}));
}

/**
 * Returns an upright line wherever another solver took over.
 * @param {Result} result
 * @param {number[]} values The lines span these.
 * @returns {Series[]}
 */
function solverChanges({attempts = []}, values) {
  let at = 0;
  return attempts.slice(1).map(({solver}, before) => {
    at += attempts[before].iterations;
    const data = extent(values).map(value => ({at, value}));
    return {label: `change to ${solver} at ${formatValue(at)}`, color: colorOf(before + 1), style: 'dashed', data};
  });
}

/**
 * @param {Study} study
 * @returns {Figure[]}
 */
export function residualFigures(study) {
  if (!study.anyResult(({curves}) => curves?.history ?? curves?.residuals)) return [];
  const section = study.section([], 12);
  /** @type {Series[]} */
  const series = study.seriesOf(section).flatMap(({label, color, points: [point]}) => {
    const {curves = {}} = point.result;
    const data = curves.history ? curveData(curves.history, 0) : curveData(curves.residuals, 1);
    if (data.length === 0) return [];
    data[data.length - 1].failed = hasFailed(point);
    return [{label: label || 'residual', color, data}];
  });
  const results = section.points.map(point => point.result);
  const data = series.flatMap(one => one.data);
  const tolerances = distinct(results.flatMap(({tolerance}) => tolerance || []));
  if (data.length > 0) {
    series.push(...tolerances.map(tolerance => levelLine(`tolerance ${formatValue(tolerance)}`, tolerance, data)));
    if (results.length === 1)
      series.push(...solverChanges(results[0], [...data.flatMap(({value}) => value ?? []), ...tolerances]));
  }
  const references = results.flatMap(({curves}) => (curves?.reference_residuals ? [curves.reference_residuals] : []));
  if (distinct(references.map(String)).length === 1) {
    series.push({label: 'reference', color: colors.ink, style: 'dashed', data: curveData(references[0], 1)});
  }
  const estimated = study.anyResult(({curves}) => curves?.history);
  return [
    study.captioned(section, {
      title: 'Residual history',
      note: estimated ? "The solver's estimates, and the true residual at each restart." : '',
      x: {title: 'Iteration', kind: 'count'},
      y: {title: estimated ? 'Relative residual ‖r‖ / ‖b‖' : 'Scaled residual ‖r‖ / ‖r₀‖', kind: 'log'},
      series,
    }),
  ];
}

/**
 * @param {Study} study
 * @returns {Figure[]}
 */
export function setFigures(study) {
  if (!study.anyResult(({sets = 0}) => sets > 2)) return [];
  const section = study.section([], 8);
  return [
    study.captioned(section, {
      title: 'Rate over the run',
      note: 'A fall shows throttling or a disturbance.',
      x: {title: 'Timed set', kind: 'count'},
      y: {title: 'Rate (GFLOP/s)'},
      series: study.seriesOf(section).map(({label, color, points}) => ({
        label: label || 'rate',
        color,
        data: curveData(points[0].result.curves?.set_gflops, 1),
      })),
    }),
  ];
}

/**
 * Few ranks get a bar each. Of many, the slowest get bars, and a sample shows the rest.
 * @param {Study} study
 * @returns {Figure[]}
 */
export function rankFigures(study) {
  if (!study.anyResult(({slowest_ranks: slowest = []}) => slowest.length > 1)) return [];
  const section = study.section([], 1);
  const {ranks = 0, slowest_ranks: slowest = [], curves} = section.points[0]?.result ?? {};
  const sample = (curves?.rank_times ?? []).map(([, times]) => times);
  const many = ranks > 32;
  const rows = many ? slowest : sample;
  /** @type {Figure[]} */
  const figures = [
    {
      title: many ? 'The slowest ranks' : 'Compute and wait by rank',
      note: 'The others wait for the rank that computes longest.',
      stacked: true,
      x: {title: 'Time in the timed sets (s)'},
      y: {title: 'Rank and host', labels: rows.map(({rank, host}) => `${rank} ${host}`)},
      series: [
        {label: 'compute', color: colorOf(0), data: rows.map(times => ({value: times.compute_seconds}))},
        {label: 'wait', color: colors.grey, data: rows.map(times => ({value: times.wait_seconds}))},
      ],
    },
  ];
  /** @param {RankTimes} times */
  const datumOf = ({rank, host, compute_seconds: value}) => ({at: rank, value, name: `Rank ${rank} on ${host}`});
  if (many) {
    figures.push({
      title: 'Compute time by rank',
      note:
        sample.length < ranks
          ? `An even sample of ${sample.length} of the ${formatValue(ranks)} ranks, and the slowest of all.`
          : '',
      x: {title: 'Rank', kind: 'count'},
      y: {title: 'Compute time (s)'},
      series: [
        {label: 'slowest', color: colorOf(1), style: 'dots', data: slowest.map(datumOf)},
        {label: 'ranks', color: colorOf(0), style: 'dots', data: sample.map(datumOf)},
      ],
    });
  }
  return figures.map(figure => study.captioned(section, figure));
}
