// The URL holds the state.
import { copy } from "./clipboard.js";
import { on } from "./dom.js";
import { PAGE_PARAMETERS } from "./options.js";

/** Added by mail programs and social sites. They are no mistake of the reader's. */
const TRACKING = /^(utm_.*|fbclid|gclid|mc_[ce]id|ref)$/;
/** Servers refuse long addresses, so a longer value stays out of the link. */
const LONGEST_VALUE = 6000;

/** @returns {Record<string, string>} */
export function readQuery(search = location.search) {
  const entries = [...new URLSearchParams(search)];
  return Object.fromEntries(
    entries.filter(([name]) => !PAGE_PARAMETERS.includes(name) && !TRACKING.test(name)),
  );
}

/** @param {Values} values */
export function showInAddress(values) {
  const url = linkTo(values);
  const given = [...new URLSearchParams(location.search)];
  const kept = given.filter(([name]) => PAGE_PARAMETERS.includes(name));
  url.search = String(new URLSearchParams([...url.searchParams, ...kept]));
  url.hash = location.hash;
  try {
    history.replaceState(history.state, "", url);
  } catch {
    // Safari limits how often the address may change; the next change catches up.
  }
}

/** @type {() => Values} The values that a link to this page would hold now. */
export let currentValues = readQuery;

/** @param {() => Values} current */
export function startCopyLink(current) {
  currentValues = current;
  on("click", "[data-copy-link]", (button) => {
    const values = current();
    copy(button, linkTo(values).href, Object.values(values).every(fitsInLink) ? "all" : "part");
  });
}

/** @param {Values} values */
export function linkTo(values) {
  const url = new URL(location.pathname, location.href);
  // All at once: a URL is written out afresh after each change, and a link can have thousands.
  const fitting = Object.entries(values).filter(([, value]) => fitsInLink(value));
  url.search = String(new URLSearchParams(fitting.map(([name, value]) => [name, String(value)])));
  return url;
}

/** @param {Value} value */
export function fitsInLink(value) {
  return new URLSearchParams({ v: String(value) }).toString().length <= LONGEST_VALUE;
}
