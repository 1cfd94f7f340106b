// The page of a comparison, which follows each series of like results over time.
import {colorOf, colors} from './colors.js';
import {tableOf} from './table.js';
import {abbreviated, counted, formatTime, formatValue, listing, metrics, percent, signedPercent} from './text.js';
/** @import {Comparison, Figure, Line, PastResult, PastSeries, Series, View} from './types.js' */

const seriesAtOnce = 12;

/** @param {PastResult} result */
function isFaulty({status, regression}) {
  return status !== 'ok' || regression;
}

/**
 * @param {PastSeries} series
 * @returns {Figure}
 */
function historyFigure({title, metric, results}) {
  /** @param {PastResult} result */
  const datumOf = result => ({
    at: Date.parse(result.started),
    value: result[metric],
    failed: result.status !== 'ok',
    name: [
      formatTime(result.started),
      abbreviated(result.hosts ?? '', 60),
      result.job_id && `job ${result.job_id}`,
      result.commit,
    ]
      .filter(Boolean)
      .join(', '),
  });
  const slower = results.filter(result => result.regression);
  /** @type {Series[]} */
  const series = [{label: metrics[metric].name, color: colorOf(0), data: results.map(datumOf)}];
  if (slower.length > 0)
    series.unshift({label: 'Regression', color: colors.failure, style: 'dots', data: slower.map(datumOf)});
  return {
    title: `${metrics[metric].name} over time`,
    note: title,
    x: {title: 'Started (UTC)', kind: 'date'},
    y: {title: metrics[metric].title},
    series,
    failures: results
      .filter(({status}) => status !== 'ok')
      .reverse()
      .map(({file, status}) => `✕ ${file} – ${status}`),
  };
}

/** @param {PastSeries} series */
function historyTable({title, metric, results}) {
  return tableOf(
    title,
    [...results].reverse(),
    [
      {title: 'Started (UTC)', read: result => formatTime(result.started) + (result.dated_by_file ? '*' : '')},
      {title: metrics[metric].title, read: result => result[metric]},
      {title: 'Speed', read: result => result.relative_speed, write: speed => signedPercent(speed - 1)},
      {title: 'Status', read: result => (result.regression ? 'regression' : result.status)},
      {title: 'Spread', read: result => result.spread || null, write: percent},
      {title: 'Hosts', read: result => result.hosts && abbreviated(result.hosts, 120)},
      {title: 'Job', read: result => result.job_id},
      {title: 'Commit', read: result => result.commit},
      {title: 'File', read: result => result.file},
    ],
    isFaulty,
  );
}

/**
 * @param {Comparison} comparison
 * @returns {Line[]}
 */
function findingLines({regressions, not_compared: skipped, threshold_percent: threshold}) {
  /** @type {(heading: string, tone: Line['tone'], findings: string[]) => Line[]} */
  const headed = (heading, tone, findings) =>
    findings.length > 0 ? [{text: heading, tone}, ...listing(findings, 6)] : [];
  const lines = [
    ...headed(`${counted(regressions.length, 'regression')}.`, 'failed', regressions),
    ...headed(`${counted(skipped.length, 'result')} could not be compared.`, 'warning', skipped),
  ];
  return lines.length > 0
    ? lines
    : [{text: `No regression beyond ${threshold}% and the spread of repeats.`, tone: 'passed'}];
}

/**
 * @param {Comparison} comparison
 * @param {(name: string, options: string[]) => number | undefined} choiceOf Returns the reader's choice in a menu.
 * @returns {View}
 */
export function historyView(comparison, choiceOf) {
  /** @param {PastSeries} series */
  const endsBadly = ({results}) => Number(isFaulty(results[results.length - 1]));
  const all = [...comparison.series].sort((a, b) => endsBadly(b) - endsBadly(a) || b.results.length - a.results.length);
  const results = all.flatMap(series => series.results);
  const options = Array.from(
    {length: Math.ceil(all.length / seriesAtOnce)},
    (_, index) => `${index * seriesAtOnce + 1} to ${Math.min((index + 1) * seriesAtOnce, all.length)}`,
  );
  const chosen = choiceOf('series', options) ?? 0;
  const shown = all.slice(chosen * seriesAtOnce, (chosen + 1) * seriesAtOnce);
  const compared = all.filter(series => series.results.length > 1).length;
  const overview =
    `${counted(results.length, 'result')} in ${formatValue(all.length)} series of one problem each. ` +
    `There is something to compare in ${formatValue(compared)} of them.`;
  return {
    title: 'History of results',
    lines: [{text: overview, tone: 'note'}, ...findingLines(comparison)],
    menus: options.length > 1 ? [{name: 'series', options, chosen}] : [],
    figures: shown.filter(series => series.results.length > 1).map(historyFigure),
    tables: shown.map(historyTable),
    footer: [
      {
        text: 'The speed is against the named baseline, or else the median of the earlier valid results.',
      },
      ...(results.some(result => result.dated_by_file)
        ? [{text: "* The result has no date, so this is its file's."}]
        : []),
    ],
  };
}
