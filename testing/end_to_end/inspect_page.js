// Runs in a page of frames, each of which shows a page of xhpcg's at one width. It uses them as a reader would, and
// leaves what it saw as JSON in place of the frames.
/** @import {Chart} from 'chart.js' */

/** @typedef {{text: string, left: number, right: number, top: number, bottom: number}} Label */

/**
 * @param {Window} frame
 * @returns {Chart[]}
 */
function chartsIn(frame) {
  return Object.values(Reflect.get(frame, 'Chart')?.instances ?? {});
}

/**
 * Draws the chart again, and returns where each text and how many crosses went.
 * @param {Chart} chart
 */
function redraw(chart) {
  const pen = chart.ctx;
  /** @type {Label[]} */
  const labels = [];
  let crosses = 0;
  const {fillText, stroke} = pen;
  pen.fillText = (text, x, y) => {
    const size = pen.measureText(text);
    const corners = [
      {x: x - size.actualBoundingBoxLeft, y: y - size.actualBoundingBoxAscent},
      {x: x + size.actualBoundingBoxRight, y: y + size.actualBoundingBoxDescent},
    ].map(corner => pen.getTransform().transformPoint(corner));
    const [left, right] = corners.map(corner => corner.x).sort((a, b) => a - b);
    const [top, bottom] = corners.map(corner => corner.y).sort((a, b) => a - b);
    labels.push({text, left, right, top, bottom});
    fillText.call(pen, text, x, y);
  };
  pen.stroke = (/** @type {Path2D[]} */ ...path) => {
    if (path.length > 0 && pen.strokeStyle === '#c62828') ++crosses;
    Reflect.apply(stroke, pen, path);
  };
  chart.draw();
  Object.assign(pen, {fillText, stroke});
  return {labels, crosses};
}

/**
 * @param {Chart} chart
 * @param {Label[]} labels
 */
function flawsOf({canvas, ctx}, labels) {
  /** @type {(a: Label, b: Label) => boolean} */
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const flaws = labels.flatMap((label, index) => {
    const cut = label.left < -1 || label.top < -1 || label.right > canvas.width + 1 || label.bottom > canvas.height + 1;
    const covered = labels.slice(0, index).some(other => overlap(label, other));
    return cut || covered || /NaN|undefined/.test(label.text) ? [`the label '${label.text}' cannot be read`] : [];
  });
  const pixels = ctx.getImageData(0, 0, canvas.width, canvas.height).data;
  // Steps whose ratings happen to be equal have only the bars' grey.
  const isGrey = (/** @type {number} */ at) => [0xa9, 0xb2, 0xbd, 0xff].every((part, k) => pixels[at + k] === part);
  const colored = pixels.some((red, at) => at % 4 === 0 && (Math.abs(red - pixels[at + 2]) > 80 || isGrey(at)));
  return colored ? flaws : [...flaws, 'nothing is drawn'];
}

/**
 * Returns the tooltip of the first series' last value.
 * @param {Chart} chart
 */
function lastTooltip(chart) {
  const {tooltip} = chart;
  tooltip?.setActiveElements([{datasetIndex: 0, index: chart.data.datasets[0].data.length - 1}], {x: 0, y: 0});
  const text = tooltip?.body.flatMap(({lines}) => lines).join(' ');
  tooltip?.setActiveElements([], {x: 0, y: 0});
  return text;
}

/** @param {Chart} chart */
function seriesOf(chart) {
  return chart.data.datasets.map(({label, backgroundColor: color, data}) => ({label, color, data}));
}

/** @param {Chart} chart */
function figureOf(chart) {
  const box = /** @type {HTMLElement} */ (chart.canvas.closest('figure'));
  const {labels, crosses} = redraw(chart);
  return {
    title: box.querySelector('h2')?.textContent,
    text: box.innerText,
    labels: labels.map(({text}) => text),
    rows: chart.data.labels,
    ticks: {x: chart.scales.x.ticks.map(({value}) => value), y: chart.scales.y.ticks.map(({value}) => value)},
    series: seriesOf(chart),
    crosses,
    flaws: flawsOf(chart, labels),
    tooltip: lastTooltip(chart),
  };
}

/**
 * Changes each menu and goes back.
 * @param {Window} frame
 */
async function flawsOfMenus(frame) {
  const menus = () => [...frame.document.querySelectorAll('select')];
  const plots = () => JSON.stringify(chartsIn(frame).map(seriesOf));
  const state = () => plots() + menus().map(menu => menu.value);
  const colors = () =>
    chartsIn(frame).flatMap(chart =>
      seriesOf(chart).map(({label, color}) => [`${chart.canvas.ariaLabel} ${label}`, color]),
    );
  const redrawn = () => new Promise(resolve => frame.addEventListener('hashchange', resolve, {once: true}));
  const flaws = [];
  for (const index of menus().keys()) {
    const menu = menus()[index];
    const before = {plots: plots(), state: state(), colors: Object.fromEntries(colors())};
    menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
    menu.dispatchEvent(new Event('change'));
    await redrawn();
    if (plots() === before.plots) flaws.push(`${menu.id} does nothing`);
    for (const [series, color] of colors()) {
      if ((before.colors[String(series)] ?? color) !== color) flaws.push(`${menu.id} changes the colour of ${series}`);
    }
    frame.history.back();
    await redrawn();
    if (state() !== before.state) flaws.push(`Back does not undo ${menu.id}`);
  }
  return flaws;
}

/** @param {HTMLElement} section */
function rowsOf(section) {
  return [...section.querySelectorAll('tr')].map(row => [...row.cells].map(cell => cell.textContent));
}

/**
 * Also searches a long table for `wanted`.
 * @param {HTMLElement} section
 * @param {string} wanted
 */
function tableOf(section, wanted) {
  const rows = rowsOf(section);
  const search = section.querySelector('input');
  if (search) search.value = wanted;
  search?.dispatchEvent(new Event('input'));
  return {rows, found: rowsOf(section).slice(1)};
}

/** @param {HTMLIFrameElement} element */
async function inspect(element) {
  const frame = /** @type {Window} */ (element.contentWindow);
  const page = frame.document;
  const text = page.body.innerText;
  const figures = chartsIn(frame).map(figureOf);
  const flaws = figures.flatMap(figure => figure.flaws.map(flaw => `${figure.title}: ${flaw}`));
  if (frame.innerWidth !== Number(element.width)) flaws.push('the frame has another width');
  if (page.documentElement.scrollWidth > page.documentElement.clientWidth) flaws.push('the page scrolls sideways');
  if (frame.performance.getEntriesByType('resource').length > 0) flaws.push('the page loads something');
  if (page.images.length > 0) flaws.push('a text has become an image');
  if (/NaN|undefined|Infinity|\[object/.test(text)) flaws.push('a value is missing');
  return {
    text,
    figures,
    top: page.querySelector('header')?.innerText,
    banners: [...page.querySelectorAll('.passed, .warning, .failed')].map(banner => banner.textContent),
    menus: [...page.querySelectorAll('select')].map(({id}) => id.replace('menu-', '')),
    tables: [...page.querySelectorAll('section')].map(section => tableOf(section, element.title)),
    flaws: [...flaws, ...(await flawsOfMenus(frame))],
  };
}

window.onload = async () => {
  const seen = [];
  for (const element of document.querySelectorAll('iframe')) seen.push(await inspect(element));
  // The browser prints markup, in which these letters would become entities.
  const escaped = (/** @type {string} */ letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  document.documentElement.textContent = `SEEN${JSON.stringify(seen).replace(/[<>&\xa0]/g, escaped)}SEEN`;
};
