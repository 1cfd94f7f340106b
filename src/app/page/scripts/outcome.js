// Says in words how a point ended.
import {counted, formatValue} from './text.js';
/** @import {Point, Result} from './types.js' */

/** @type {Record<string, string | undefined>} */
const statusWords = {
  converged: 'Converged',
  rounding: 'Converged as far as rounding allows',
  limit: 'Not converged: it stopped at its limit',
  breakdown: 'Not converged: it broke down',
  diverged: 'Not converged: it diverged',
  interrupted: 'Interrupted',
  invalid: 'Invalid',
  mismatch: 'It differs from the reference',
  pending: 'Not run yet',
};

/**
 * A point that is still waiting for a run has not failed.
 * @param {Point} point
 */
export function hasFailed({status}) {
  return status !== 'ok' && status !== 'pending';
}

/** @param {Result} result */
function toleranceText({tolerance, absolute_tolerance: absolute}) {
  return formatValue(tolerance) + (absolute ? `, or an absolute ${formatValue(absolute)}` : '');
}

/** @param {Point} point */
export function outcomeOf({status, error, result}) {
  if (error) return {text: `${status}:`, detail: error};
  const words = statusWords[status === 'ok' ? (result.status ?? '') : status] ?? status;
  if (result.tolerance === undefined) return {text: `${words}.`, detail: (result.reasons ?? []).join(' ')};
  return {
    text: `${words} after ${counted(result.iterations ?? 0, 'iteration')}.`,
    detail: `The true residual is ${formatValue(result.residual)}, and the tolerance ${toleranceText(result)}.`,
  };
}

/**
 * A solver's last note has the cause of a breakdown.
 * @param {Point} point
 */
export function failureOf(point) {
  const cause = point.status === 'breakdown' ? point.result.notes?.at(-1) : undefined;
  const {text, detail} = outcomeOf(point);
  return `${text} ${detail}` + (cause ? ` Last note: ${cause}.` : '');
}
