// Fills the page. The address alone holds the menus' choices, so Back, a reload and a link all show
// menus and plots that agree.
import {addLines, element, part} from './dom.js';
import {historyView} from './history_view.js';
import {drawFigures} from './plot.js';
import {Study} from './study.js';
import {sweepView} from './sweep_view.js';
import {drawTable} from './table.js';
/** @import {Comparison, Menu, Sweep} from './types.js' */

/** @type {Sweep | Comparison} */
const pageData = JSON.parse(part('results').textContent ?? '');

function choices() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * @param {string} name
 * @param {string[]} options
 */
function choiceInAddress(name, options) {
  const index = options.indexOf(choices().get(name) ?? '');
  return index < 0 ? undefined : index;
}

/**
 * @param {Element} parent
 * @param {Menu} menu
 */
function addMenu(parent, {name, options, chosen}) {
  const select = element(element(parent, 'label', `${name} `), 'select');
  for (const option of options) element(select, 'option', option);
  select.id = `menu-${name}`;
  select.autocomplete = 'off';
  select.selectedIndex = chosen;
  select.onchange = () => {
    const next = choices();
    next.set(name, options[select.selectedIndex]);
    location.hash = next.toString();
  };
}

function fillPage() {
  const view =
    'series' in pageData ? historyView(pageData, choiceInAddress) : sweepView(new Study(pageData, choiceInAddress));
  const {scrollY} = window;
  const focused = document.activeElement?.id ?? '';
  for (const id of ['header', 'menus', 'tables', 'footer']) part(id).replaceChildren();
  document.title = `${view.title} – Strata HPCG`;
  element(part('header'), 'h1', view.title);
  addLines(part('header'), view.lines);
  for (const menu of view.menus) addMenu(part('menus'), menu);
  for (const table of view.tables) drawTable(part('tables'), table);
  addLines(part('footer'), view.footer);
  drawFigures(part('figures'), view.figures);
  document.getElementById(focused)?.focus();
  window.scrollTo(0, scrollY);
}

fillPage();
window.onhashchange = fillPage;

// Labels are broken into lines for one width. A phone also changes the height while it scrolls.
let drawnWidth = window.innerWidth;
let redraw = 0;
window.onresize = () => {
  if (window.innerWidth === drawnWidth) return;
  drawnWidth = window.innerWidth;
  window.clearTimeout(redraw);
  redraw = window.setTimeout(fillPage, 150);
};
