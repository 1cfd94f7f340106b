// A plug-in of Chart.js, which draws whiskers and the crosses of failed points.
import {colors} from './colors.js';
/** @import {Figure} from './types.js' */
/** @import {Plugin} from 'chart.js' */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} path As SVG writes it.
 * @param {string} color
 * @param {number} width
 */
function stroke(pen, path, color, width) {
  pen.save();
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke(new Path2D(path));
  pen.restore();
}

/**
 * @param {Figure} figure
 * @returns {Plugin}
 */
export function marks(figure) {
  const bars = figure.y.labels !== undefined;
  return {
    id: 'marks',
    afterDatasetsDraw(chart) {
      const scale = chart.scales[bars ? 'x' : 'y'];
      figure.series.forEach((series, number) => {
        if (!chart.isDatasetVisible(number)) return;
        const drawn = chart.getDatasetMeta(number).data;
        series.data.forEach(({value, range, failed}, index) => {
          let {x, y} = drawn[index];
          if (range && range[0] < range[1]) {
            const [low, high] = range.map(end => scale.getPixelForValue(end));
            const whisker = bars ? `M${low} ${y - 3}v6m0 -3H${high}m0 -3v6` : `M${x - 3} ${low}h6m-3 0V${high}m-3 0h6`;
            stroke(chart.ctx, whisker, colors.ink, 1);
          }
          if (!failed) return;
          // A cross without a value stands at the edge, where it cannot pass for a measurement.
          const {left, top, bottom} = chart.chartArea;
          if (value === null && bars) x = left + 9;
          if (value === null && !bars) {
            y = top - 9;
            stroke(chart.ctx, `M${x} ${top}V${bottom}`, colors.loss, 1);
          }
          const cross = `M${x - 4} ${y - 4}l8 8m0 -8l-8 8`;
          stroke(chart.ctx, cross, 'white', 5);
          stroke(chart.ctx, cross, colors.failure, 2.5);
        });
      });
    },
  };
}
