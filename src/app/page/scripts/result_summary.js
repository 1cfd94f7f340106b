// The lines at the top of the page of one result.
import {hasFailed, outcomeOf} from './outcome.js';
import {formatTime, formatValue, listing, signedPercent, withPrefix} from './text.js';
/** @import {Study} from './study.js' */
/** @import {Line, Point, Result} from './types.js' */

/**
 * @param {Study} study
 * @param {Point} point
 * @returns {Line[]}
 */
function verdictLines(study, point) {
  const {result} = point;
  const value = study.valueAt(point);
  /** @type {Line[]} */
  const lines = [];
  // If the hosts never ran together, the rating is one host's, and the screening has named any failure.
  const uncoupled = result.screening !== undefined && result.sets === undefined;
  const showsOutcome = (point.status !== 'ok' && !uncoupled) || result.tolerance !== undefined;
  if (showsOutcome) {
    lines.push({
      ...outcomeOf(point),
      tone: hasFailed(point) ? 'failed' : point.status === 'ok' ? 'passed' : 'warning',
    });
  }
  if (value !== null) {
    const whose = uncoupled ? ' of the median host' : '';
    const solvers = result.attempts?.map(attempt => attempt.solver).join(', then ') ?? result.solver;
    const method = solvers ? `, with ${solvers}` : '';
    lines.push({
      text: `${study.metric.name}${whose}: ${formatValue(value)} ${study.metric.unit}${method}`,
      tone: 'headline',
    });
  }
  if (result.submittable) lines.push({text: 'Fit for submission.', tone: 'passed'});
  if (result.submittable === false) {
    const reasons = showsOutcome ? [] : (result.reasons ?? []);
    lines.push({text: 'Not for submission.', detail: reasons.join(' '), tone: 'warning'});
  }
  return lines;
}

/** @param {Result} result */
function setLines({sets, iterations = 0, seconds, drift, timed_start: start, timed_end: end}) {
  if (!sets) return [];
  const when = start && end ? `, from ${formatTime(start)} to ${formatTime(end)} UTC` : '';
  return [
    `Timed sets: ${formatValue(sets)}, with ${iterations} iterations each, in ${formatValue(seconds)} s${when}.`,
    typeof drift === 'number'
      ? `Drift: ${signedPercent(drift)} from the first tenth of the sets to the last.`
      : 'Drift: unknown, as it takes two sets.',
  ];
}

/** @param {Result} result */
function rankLines({slowest_ranks: [slowest] = [], median_compute_seconds: median, ranks}) {
  if (!slowest) return [];
  const name = `Slowest rank: ${slowest.rank} on ${slowest.host}`;
  if (ranks === 1) return [`${name}, the only one.`];
  const time = slowest.compute_seconds;
  const against = median ? `, ${signedPercent(time / median - 1)} over the median of ${formatValue(ranks)} ranks` : '';
  return [`${name}, which computed for ${formatValue(time)} s${against}.`];
}

/** @param {Result} result */
function energyLines({joules, watts, gflops_per_watt: efficiency, joules_by_part: parts = {}}) {
  if (joules === undefined) return [];
  if (joules === null) return ['Energy: not measured, as no counter could be read on every node.'];
  const measured = Object.entries(parts)
    .map(([name, value]) => `${name} ${withPrefix(value, 'J')}`)
    .join(', ');
  const perWatt = efficiency
    ? `${formatValue(efficiency)} GFLOP/s per watt`
    : 'without the processors that did the work';
  return [`Energy: ${withPrefix(joules, 'J')} at ${withPrefix(watts ?? 0, 'W')}, ${perWatt}. Measured: ${measured}.`];
}

/**
 * @param {Study} study
 * @param {Point} point
 * @returns {Line[]}
 */
export function resultSummary(study, point) {
  const {result} = point;
  const facts = [...setLines(result), ...rankLines(result), ...energyLines(result)];
  return [...verdictLines(study, point), ...facts.map(text => ({text})), ...listing(result.notes ?? [], 8, 'note')];
}
