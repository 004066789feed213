// Typed ways to find elements and to hear their events.

export const html = document.documentElement;

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
export function all(selector, within = document) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector))];
}

/**
 * Listens on the whole document, so that a listener outlives every redraw.
 * @param {string} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: Event) => void} listener
 */
export function on(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) listener(/** @type {HTMLElement} */ (element), event);
  });
}

/**
 * Runs now, and again whenever another page takes this one's place in the same document.
 * @param {() => void} setUp
 */
export function onPage(setUp) {
  setUp();
  document.addEventListener("firsttoken:page", setUp);
}

/**
 * The JSON in a `<script type="application/json">`, or null if the page has none.
 * @param {string} id
 */
export function readJson(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

/**
 * Keeps the element's text node. A new one in each frame would have its line laid out afresh.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  const { firstChild, lastChild } = element;
  if (!(text && firstChild instanceof Text && firstChild === lastChild)) element.textContent = text;
  else if (firstChild.data !== text) firstChild.data = text;
}

export function prefersStillness() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
