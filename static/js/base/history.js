// Changes to the tab's history, within Safari's limit on them.

/** So many changes go through at once, and after that one in each interval: 93 in half a minute. */
const [BURST, PACE_MS] = [50, 700];
let [paidUntil, timer] = [0, 0];
/** @type {(() => void) | undefined} */
let waiting;

/**
 * Rewrites the history's present entry. Safari refuses after 100 changes in a short time, counted
 * over all of a tab's frames. The page then goes on, and the next change catches up.
 * @param {URL | string | undefined} url none leaves it as it is
 * @param {unknown} [state]
 * @param {History} [entries] a frame's
 */
export function replaceEntry(url, state = history.state, entries = history) {
  try {
    entries.replaceState(state, "", url);
  } catch {}
}

/**
 * Makes a change to the history now, or a moment later if many have come in a row. A drag would
 * otherwise use up what Safari allows, and leave the address on an early value.
 * @param {() => void} write takes the place of any that is still waiting
 */
export function atAPace(write) {
  clearTimeout(timer);
  waiting = write;
  const earlyMs = Math.min(PACE_MS, paidUntil - performance.now() - BURST * PACE_MS);
  if (earlyMs > 0) timer = window.setTimeout(catchUp, earlyMs);
  else catchUp();
}

/** Makes the change that is waiting, if one is. */
export function catchUp() {
  const write = waiting;
  if (!write) return;
  waiting = undefined;
  paidUntil = Math.max(paidUntil, performance.now()) + PACE_MS;
  write();
}
