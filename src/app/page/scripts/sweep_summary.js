// The lines at the top of a sweep's page, which rank its points as far as their runs allow.
import {extent, groupsOf} from './lists.js';
import {failureOf, hasFailed} from './outcome.js';
import {counted, formatValue, listing} from './text.js';
/** @import {Study} from './study.js' */
/** @import {Line, Point} from './types.js' */

/**
 * @param {Study} study
 * @param {Point[]} points
 */
function fastestFirst(study, points) {
  const sign = study.metric.isRate ? -1 : 1;
  return [...points].sort((a, b) => sign * (Number(study.valueAt(a)) - Number(study.valueAt(b))));
}

/**
 * Names the fastest point, and says whether its runs set it apart from the others.
 * @param {Study} study
 * @param {Point[]} points
 * @param {string[]} axes These tell the points apart.
 */
function ranking(study, points, axes) {
  const [first, ...others] = fastestFirst(study, points);
  const winner = `${formatValue(study.valueAt(first))} ${study.metric.unit}, with ${study.nameOf(first, axes)}.`;
  if (others.length === 0 || points.some(({repeats}) => repeats < 2)) return {winner, overlap: ''};
  const [low, high] = study.rangeAt(first);
  const rivals = others.filter(point => study.rangeAt(point)[0] <= high && study.rangeAt(point)[1] >= low);
  if (rivals.length === 0) return {winner, overlap: "Its runs overlap no other point's."};
  const more = rivals.length > 1 ? ` and ${formatValue(rivals.length - 1)} more` : '';
  const overlap = `There is no clear winner: its runs overlap those of ${study.nameOf(rivals[0], axes)}${more}.`;
  return {winner, overlap};
}

/**
 * @param {Study} study
 * @param {Point[]} group The points of one problem.
 */
function groupRanking(study, group) {
  const [first] = group;
  if (group.length === 1) return `${study.nameOf(first)}: ${formatValue(study.valueAt(first))} ${study.metric.unit}.`;
  const varying = study.axes.filter(axis => group.some(point => point.axes[axis] !== first.axes[axis]));
  const shared = study.axes.filter(axis => !varying.includes(axis));
  const {winner, overlap} = ranking(study, group, varying);
  return `${study.metric.best} for ${study.nameOf(first, shared) || first.problem}: ${winner} ${overlap}`;
}

/**
 * @param {Study} study
 * @param {Point[]} points Those that are ok.
 * @returns {Line[]}
 */
function rankingLines(study, points) {
  const {best, isRate, name, unit} = study.metric;
  // Two files of one name and size may still hold different matrices.
  const groups = groupsOf(points, ({problem, result}) => `${problem} ${result.matrix}`);
  // The size follows the ranks, but a search for the best ranks and threads still has a winner.
  const dividesMachine = isRate && study.axes.every(axis => axis === 'ranks' || axis === 'threads');
  const ranked = dividesMachine ? points.length > 1 : points.length > groups.length;
  const noise = ranked && points.some(({repeats}) => repeats < 2) ? 'Single runs cannot tell a lead from noise.' : '';
  if (groups.length === 1 || dividesMachine) {
    const {winner, overlap} = ranking(study, points, study.axes);
    const sizes = groups.length > 1 ? 'The points differ in size. ' : '';
    return [{text: `${best}: ${winner}`, tone: 'headline'}, {text: sizes + overlap + noise}];
  }
  const [least, most] = extent(points.map(point => Number(study.valueAt(point)))).map(formatValue);
  const rankings = ranked ? groups.map(group => groupRanking(study, group)) : [];
  return [
    {text: `${name}s from ${least} to ${most} ${unit}.`, tone: 'headline'},
    {text: `The points have ${groups.length} different problems or rules, so there is no single winner. ${noise}`},
    ...listing(rankings, 3),
  ];
}

/**
 * @param {Study} study
 * @returns {Line[]}
 */
export function sweepSummary(study) {
  const {points} = study;
  const good = study.measured.filter(point => !hasFailed(point));
  const failed = points.filter(hasFailed);
  const pending = points.filter(point => point.status === 'pending');
  const lines = good.length > 0 ? rankingLines(study, good) : [];
  if (failed.length > 0) {
    lines.push({
      text: `${formatValue(failed.length)} of ${counted(points.length, 'point')} failed or were interrupted.`,
      tone: 'failed',
    });
    const reasons = failed.map(point => `${study.nameOf(point)} – ${failureOf(point)}`);
    lines.push(...listing(reasons, 3, 'bad'));
  }
  if (pending.length > 0) {
    lines.push({
      text: `The sweep is unfinished, with runs left for ${counted(pending.length, 'point')}.`,
      tone: 'warning',
    });
  }
  return lines;
}
