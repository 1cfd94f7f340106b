// Draws figures with Chart.js, which the build has put into the page if it found it.
import {addLines, element} from './dom.js';
import {extent} from './lists.js';
import {marks} from './marks.js';
import {numberScale, rowScale, wrapped} from './scales.js';
import {formatValue, listing} from './text.js';
/** @import {Figure, Series} from './types.js' */
/** @import {ChartConfiguration, TooltipItem} from 'chart.js' */

/** @type {typeof import('chart.js').Chart | undefined} */
const Plot = Reflect.get(window, 'Chart');

/** @param {Series} series */
function lineDataset({label, color, data, style}) {
  const crowded = data.length > (style === 'dots' ? 200 : 40);
  return {
    label,
    data: data.map(({at, value}) => ({x: at ?? NaN, y: value ?? NaN})),
    backgroundColor: color,
    borderColor: color,
    borderWidth: style ? 1.5 : 2,
    borderDash: style === 'dashed' ? [6, 4] : [],
    showLine: style !== 'dots',
    pointRadius: style === 'dashed' ? 0 : crowded ? 1.25 : 3,
    clip: 6,
  };
}

/** @param {Series} series */
function barDataset({label, color, data}) {
  return {label, data: data.map(({value}) => value), backgroundColor: color, maxBarThickness: 32};
}

/** @param {Figure} figure */
function tooltip(figure) {
  /** @param {TooltipItem<'bar' | 'line'>} item */
  const datumOf = item => figure.series[item.datasetIndex].data[item.dataIndex];
  /** @param {TooltipItem<'bar' | 'line'>[]} items */
  const title = ([item]) => {
    const {name, at} = datumOf(item);
    return wrapped(name ?? figure.y.labels?.[item.dataIndex] ?? `${figure.x.title}: ${formatValue(at)}`, 280);
  };
  /** @param {TooltipItem<'bar' | 'line'>} item */
  const label = item => wrapped(`${item.dataset.label}: ${formatValue(datumOf(item).value)}`, 280);
  return {callbacks: {title, label}};
}

/**
 * Returns the chart, and the height that its labels need at this width.
 * @param {Figure} figure
 * @param {number} width
 * @returns {{chart: ChartConfiguration<'bar' | 'line'>, height: number}}
 */
function layOut(figure, width) {
  const {stacked, series} = figure;
  const data = series.flatMap(one => one.data);
  const values = data.flatMap(({value, range}) => range ?? (value === null ? [] : [value]));
  const options = {
    animation: /** @type {const} */ (false),
    maintainAspectRatio: false,
    layout: {padding: {top: 16, right: 6}},
    plugins: {legend: {display: false}, tooltip: tooltip(figure)},
  };
  const plugins = [marks(figure)];
  if (!figure.y.labels) {
    const places = data.map(({at}) => at ?? 0);
    const scales = {x: numberScale(figure.x, places, width - 120), y: numberScale(figure.y, values, 0)};
    const interaction = {mode: /** @type {const} */ ('nearest'), intersect: false};
    return {
      chart: {
        type: 'line',
        data: {datasets: series.map(lineDataset)},
        plugins,
        options: {...options, scales, interaction},
      },
      height: 300,
    };
  }
  // Chart.js gives the labels at most half of the width, and cuts off the rest.
  const labels = figure.y.labels.map(label => wrapped(label, Math.min(width / 2 - 45, 260)));
  const rowHeight = 8 + Math.max(15 * extent(labels.map(lines => lines.length))[1], stacked ? 0 : 12 * series.length);
  const totals = labels.map((_, row) => series.reduce((sum, one) => sum + (one.data[row]?.value ?? 0), 0));
  const scales = {
    x: {...numberScale(figure.x, stacked ? [...values, ...totals] : values, width / 2), stacked},
    y: {...rowScale(figure.y, labels), stacked},
  };
  return {
    chart: {
      type: 'bar',
      data: {labels: figure.y.labels, datasets: series.map(barDataset)},
      plugins,
      options: {...options, scales, indexAxis: 'y'},
    },
    height: Math.max(240, 80 + rowHeight * labels.length),
  };
}

/**
 * The legend is outside the canvas, so that it wraps like any text. A click hides a series.
 * @param {Element} legend
 * @param {Series[]} series
 * @param {import('chart.js').Chart} chart
 */
function fillLegend(legend, series, chart) {
  series.forEach(({label, color, style}, number) => {
    const button = element(legend, 'button');
    element(button, 'span', '', `swatch ${style ?? ''}`).style.color = color;
    element(button, 'span', label);
    button.ariaPressed = 'true';
    button.onclick = () => {
      chart.setDatasetVisibility(number, !chart.isDatasetVisible(number));
      button.ariaPressed = String(chart.isDatasetVisible(number));
      chart.update();
    };
  });
}

/**
 * Replaces the figures in `parent`.
 * @param {Element} parent
 * @param {Figure[]} figures
 */
export function drawFigures(parent, figures) {
  for (const canvas of parent.querySelectorAll('canvas')) Plot?.getChart(canvas)?.destroy();
  parent.replaceChildren();
  if (!Plot) {
    element(
      parent,
      'p',
      'There are no plots, because this xhpcg was built without Chart.js. See STRATA_CHART_JS in the manual.',
      'note',
    );
    return;
  }
  // A figure knows its width only when all of them are in the grid.
  const boxes = figures.map(() => element(parent, 'figure'));
  figures.forEach((figure, index) => {
    const box = boxes[index];
    const caption = element(box, 'figcaption');
    element(caption, 'h2', figure.title);
    element(caption, 'p', figure.note, 'note');
    if (figure.series.some(({data}) => data.some(({value, failed}) => value !== null || failed))) {
      const legend = element(box, 'div', '', 'legend');
      const area = element(box, 'div', '', 'plot');
      const {chart, height} = layOut(figure, area.clientWidth);
      area.style.height = `${height}px`;
      const canvas = element(area, 'canvas');
      canvas.role = 'img';
      canvas.ariaLabel = `${figure.title}: ${figure.y.title} and ${figure.x.title}`;
      const drawn = new Plot(canvas, chart);
      if (figure.series.length > 1) fillLegend(legend, figure.series, /** @type {import('chart.js').Chart} */ (drawn));
    } else {
      element(box, 'p', 'No point has a result here.');
    }
    addLines(element(box, 'div', '', 'failures'), listing(figure.failures ?? [], 2, 'bad'));
  });
}

export const canPlot = Plot !== undefined;
