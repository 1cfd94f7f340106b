// Tables that stay readable with 10,000 rows.
import {element} from './dom.js';
import {counted, formatValue} from './text.js';
/** @import {Table} from './types.js' */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | null | undefined} read
 * @property {(value: number) => string} [write]
 */

/**
 * Leaves out the columns for which no row has a value.
 * @template Row
 * @param {string} title
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {(row: Row) => boolean} isBad
 * @returns {Table}
 */
export function tableOf(title, rows, columns, isBad) {
  const filled = columns.filter(({read}) => rows.some(row => (read(row) ?? '') !== ''));
  /** @param {Column<Row>} column */
  const kindOf = ({read}) => {
    if (rows.some(row => typeof read(row) === 'number')) return 'number';
    return rows.some(row => String(read(row)).length > 28) ? 'prose' : '';
  };
  /** @param {Row} row */
  const cellsOf = row =>
    filled.map(({read, write = formatValue}) => {
      const value = read(row);
      return typeof value === 'number' ? write(value) : formatValue(value);
    });
  return {
    title,
    columns: filled.map(column => ({title: column.title, kind: kindOf(column)})),
    rows: rows.map(row => ({cells: cellsOf(row), bad: isBad(row)})),
  };
}

/**
 * A long table shows its first rows, with a field to search all and a button to show all.
 * @param {Element} parent
 * @param {Table} table
 */
export function drawTable(parent, {title, columns, rows}) {
  const section = element(parent, 'section');
  element(section, 'h2', title);
  const controls = element(section, 'div', '', 'controls');
  const table = element(element(section, 'div', '', 'scroller'), 'table');
  const heading = element(element(table, 'thead'), 'tr');
  for (const column of columns) element(heading, 'th', column.title, column.kind);
  const body = element(table, 'tbody');
  /** @param {Table['rows']} shown */
  const fill = shown => {
    body.replaceChildren();
    for (const {cells, bad} of shown) {
      const row = element(body, 'tr', '', bad ? 'bad' : '');
      cells.forEach((cell, index) => element(row, 'td', cell, columns[index].kind));
    }
  };
  if (rows.length <= 200) {
    fill(rows);
    return;
  }
  const search = element(element(controls, 'label', 'Find '), 'input');
  search.type = 'search';
  const count = element(controls, 'span', '', 'note');
  const showAll = element(controls, 'button', 'Show all');
  /** @param {number} most */
  const update = most => {
    const wanted = search.value.trim().toLowerCase();
    const found = rows.filter(({cells}) => cells.some(cell => cell.toLowerCase().includes(wanted)));
    fill(found.slice(0, most));
    count.textContent = `${formatValue(Math.min(most, found.length))} of ${counted(found.length, 'row')}`;
    showAll.hidden = found.length <= most;
  };
  const firstRows = 50;
  search.oninput = () => update(firstRows);
  showAll.onclick = () => update(Infinity);
  update(firstRows);
}
