// All text enters the page through this file, as text and never as markup.
/** @import {Line} from './types.js' */

/**
 * Adds a new element to the end of `parent`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} [text]
 * @param {string} [className]
 */
export function element(parent, tag, text = '', className = '') {
  const made = document.createElement(tag);
  made.textContent = text;
  if (className) made.className = className;
  parent.append(made);
  return made;
}

/** @param {string} id One of those in page.html. */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Element} parent
 * @param {Line[]} lines
 */
export function addLines(parent, lines) {
  for (const {text, tone, detail, folded} of lines) {
    if (folded) {
      const box = element(parent, 'details');
      element(box, 'summary', text, tone);
      addLines(box, folded);
    } else {
      const line = element(parent, 'p', text, tone);
      if (detail) element(line, 'span', ` ${detail}`, 'detail');
    }
  }
}
