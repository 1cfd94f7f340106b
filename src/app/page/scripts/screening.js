// What the page shows of a run that screened its nodes or GPUs, which are both called hosts here.
import {colorOf, colors} from './colors.js';
import {levelLine} from './curve_figures.js';
import {tableOf} from './table.js';
import {counted, formatValue, listing, percent, shellWord, signedPercent} from './text.js';
/** @import {Figure, Host, Line, Screening, Series, View} from './types.js' */

/** @param {Host} host */
function isOutlier({status}) {
  return status !== 'ok';
}

/**
 * The start of a GPU's UUID tells it from the others of its node.
 * @param {Host} host
 */
function hostName({host, gpu}) {
  return gpu ? `${host} ${gpu.slice(0, 12)}` : host;
}

/**
 * A host that computes wrongly or not at all comes before one that is only slow.
 * @param {Host[]} hosts
 */
function worstFirst(hosts) {
  /** @param {Host} host */
  const health = ({status}) => ['slow', 'ok'].indexOf(status);
  return [...hosts].sort((a, b) => health(a) - health(b) || (a.share_of_median ?? 0) - (b.share_of_median ?? 0));
}

/**
 * @param {Screening} screening
 * @param {Host[]} hosts
 * @returns {Line[]}
 */
function screeningLines({unit, rule, median_gflops: median, exclude, coupled}, hosts) {
  const noun = unit === 'gpu' ? 'GPU' : unit;
  const outliers = worstFirst(hosts.filter(isOutlier));
  const among = `among ${counted(hosts.length, noun)}.`;
  const reasons = outliers.map(host => `${hostName(host)} (${host.status}): ${host.reason}`);
  /** @type {Line[]} */
  const lines =
    outliers.length === 0
      ? [{text: `No outlier ${among}`, tone: 'passed'}]
      : [
          {text: `${counted(outliers.length, 'outlier')} ${among}`, tone: 'failed'},
          ...listing(reasons, 5, 'bad'),
          {text: `--exclude=${shellWord(exclude)}`, tone: 'code'},
        ];
  lines.push({text: `The median ${noun} rates ${formatValue(median)} GFLOP/s on a problem of its own.`});
  if (coupled) {
    lines.push({
      text:
        `Coupled, all ranks reach ${percent(coupled.share_of_ideal)} of the ` +
        `${formatValue(coupled.ideal_gflops)} GFLOP/s that the slowest ${noun}, ${coupled.slowest_host}, allows. ` +
        `The network costs ${percent(coupled.network_cost)} of an iteration's time.`,
    });
  }
  return [...lines, {text: rule, tone: 'note'}];
}

/**
 * Few hosts get a bar each. Many get a dot each, in the job's order, so that a bad rack shows as a dip.
 * @param {Host[]} hosts
 * @param {'gflops' | 'stream_gbs'} key
 * @param {{name: string, title: string, median: number}} measure
 * @returns {Figure}
 */
function hostFigure(hosts, key, {name, title, median}) {
  const data = hosts.map((host, at) => ({
    at,
    value: host[key],
    failed: host[key] === null,
    name: `${hostName(host)} (${host.status})`,
  }));
  const groups = [
    {label: 'outlier', color: colors.failure, outliers: true},
    {label: 'ok', color: colorOf(0), outliers: false},
  ].filter(({outliers}) => hosts.some(host => isOutlier(host) === outliers));
  const crosses = data.some(({failed}) => failed) ? ' A cross marks a failed run.' : '';
  const figure = {title: `${name} by host`, note: `The median is ${formatValue(median)}.${crosses}`};
  if (hosts.length <= 32) {
    const series = groups.map(({label, color, outliers}) => ({
      label,
      color,
      data: data.map(datum => (isOutlier(hosts[datum.at]) === outliers ? datum : {value: null})),
    }));
    return {...figure, stacked: true, x: {title}, y: {title: 'Host', labels: hosts.map(hostName)}, series};
  }
  /** @type {Series[]} */
  const dots = groups.map(({label, color, outliers}) => ({
    label,
    color,
    style: 'dots',
    data: data.filter(({at}) => isOutlier(hosts[at]) === outliers),
  }));
  return {
    ...figure,
    x: {title: 'Host, in the order of the ranks', kind: 'count'},
    y: {title},
    series: [levelLine('median', median, data), ...dots],
  };
}

/**
 * @param {Screening} screening
 * @param {Host[]} hosts
 * @returns {Pick<View, 'lines' | 'figures' | 'tables'>}
 */
export function screeningView(screening, hosts) {
  return {
    lines: screeningLines(screening, hosts),
    figures: [
      hostFigure(hosts, 'gflops', {name: 'Rating', title: 'Rating (GFLOP/s)', median: screening.median_gflops}),
      hostFigure(hosts, 'stream_gbs', {
        name: 'STREAM triad',
        title: 'Bandwidth (GB/s)',
        median: screening.median_stream_gbs,
      }),
    ],
    tables: [
      tableOf(
        'Hosts, the worst first',
        worstFirst(hosts),
        [
          {title: 'Host', read: hostName},
          {title: 'Status', read: host => host.status},
          {title: 'Rating (GFLOP/s)', read: host => host.gflops},
          {title: 'Of the median', read: host => host.share_of_median, write: percent},
          {title: 'Triad (GB/s)', read: host => host.stream_gbs},
          {title: 'Drift', read: host => host.drift, write: signedPercent},
          // Residuals that differ in their last bit must not look alike.
          {title: 'Residual', read: host => host.residual, write: value => value.toExponential(16)},
          {title: 'Power (W)', read: host => host.watts},
          {title: 'Reason', read: host => host.reason},
        ],
        isOutlier,
      ),
    ],
  };
}
