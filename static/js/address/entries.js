// What is kept about each entry of the tab's history: its page, and how far it was scrolled.
import { catchUp, replaceEntry } from "../base/history.js";

/**
 * `history.state`. The entries that a page's fragments make share its `page`.
 * @typedef {object} Entry
 * @property {number} page
 * @property {number} entry
 * @property {number} [scroll] as it was when a link was followed, which outlasts a reload
 * @property {Values} [starting] see reset.js
 * @property {Record<string, string>} [stops] where each step's control is
 * @property {boolean} [challenge] whether the challenge is being played
 */

/** @type {Map<number, number>} */
const scrolls = new Map();
/** @type {Entry | undefined} The entry that the page shows. None while Back or Forward is fetching. */
let shown;
let path = "";
/** What a new fragment's entry takes over. */
let lastKept = {};

export function startEntries() {
  arrive();
  window.addEventListener("scroll", noteScroll, { passive: true });
}

/** Takes the history's present entry as the one that the page shows. */
export function arrive() {
  const state = { page: Math.random(), entry: Math.random(), ...history.state };
  [shown, path] = [state, location.pathname];
  keep(state);
}

/** After `popstate`: whether the entry is of the page that is shown. If so, it is taken on. */
export function staysOnPage() {
  const { page = shown?.page } = history.state ?? {}; // a new fragment's entry has no state yet
  if (!shown || page !== shown.page || path !== location.pathname) {
    shown = undefined;
    return false;
  }
  keep({ ...lastKept, page, entry: Math.random(), scroll: undefined, ...history.state });
  arrive();
  return true;
}

/** @param {URL} url */
export function pushEntry(url) {
  catchUp();
  noteScroll();
  if (shown) keep({ ...history.state, scroll: scrollY });
  if (url.href === location.href) replaceEntry(url, null);
  else history.pushState(null, "", url);
}

/** @returns {number | undefined} */
export function savedScroll() {
  return scrolls.get(history.state?.entry) ?? history.state?.scroll;
}

function noteScroll() {
  if (shown) scrolls.set(shown.entry, scrollY);
}

/** @param {object} state */
export function keep(state) {
  lastKept = state;
  replaceEntry(undefined, state);
}
