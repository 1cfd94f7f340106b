// The lines at the top of a sweep's page, which rank its points as far as their runs allow.
import {extent, firstFew, groupsOf} from './lists.js';
import {failureOf, hasFailed} from './outcome.js';
import {counted, formatValue, inTone} from './text.js';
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
  const name = axes.length > 0 ? `, with ${study.nameOf(first, axes)}` : '';
  const winner = `${formatValue(study.valueAt(first))} ${study.metric.unit}${name}.`;
  if (others.length === 0) return {winner, doubt: ''};
  if (first.repeats < 2 || others[0].repeats < 2)
    return {winner, doubt: 'Single runs cannot show whether that lead is more than noise.'};
  const [low, high] = study.rangeAt(first);
  const rivals = others.filter(point => study.rangeAt(point)[0] <= high && study.rangeAt(point)[1] >= low);
  const names = firstFew(
    rivals.map(point => study.nameOf(point, axes)),
    3,
  ).join('; ');
  return {
    winner,
    doubt:
      rivals.length > 0
        ? `There is no clear winner: its runs overlap those of ${names}.`
        : "Its runs overlap no other point's.",
  };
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
  if (groups.length === 1 || dividesMachine) {
    const {winner, doubt} = ranking(study, points, study.axes);
    return [
      {text: `${best}: ${winner}`, tone: 'headline'},
      {text: (groups.length > 1 ? 'The points differ in size. ' : '') + doubt},
    ];
  }
  const [least, most] = extent(points.map(point => Number(study.valueAt(point)))).map(formatValue);
  const rankings = groups
    .filter(group => group.length > 1 || groups.length <= 3)
    .map(group => {
      const shared = study.axes.filter(axis => group.every(point => point.axes[axis] === group[0].axes[axis]));
      const {winner, doubt} = ranking(
        study,
        group,
        study.axes.filter(axis => !shared.includes(axis)),
      );
      return `${best} for ${study.nameOf(group[0], shared) || group[0].problem}: ${winner} ${doubt}`;
    });
  return [
    {text: `${name}s from ${least} to ${most} ${unit}.`, tone: 'headline'},
    {text: `Only points of the same problem and rules are ranked, and there are ${groups.length} such groups.`},
    ...firstFew(rankings, 6).map(text => ({text})),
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
    lines.push(...inTone('bad', firstFew(reasons, 5)));
  }
  if (pending.length > 0) {
    lines.push({
      text: `The sweep is unfinished, with runs left for ${counted(pending.length, 'point')}.`,
      tone: 'warning',
    });
  }
  return lines;
}
