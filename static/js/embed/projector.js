// `size=projector` in an embed: the largest type at which the figure fits its frame.

import { all, html } from "../base/dom.js";
import { scaleCharts } from "../figure/charts.js";
import { isStep, makeRoomForStops } from "../figure/stops.js";

/** Controls and stage need this many rem between them. A step was made to fit a phone too. */
const NARROWEST_REM = { figure: 54, step: 30 };
/** A figure that does not fit even at this size scrolls. */
const SMALLEST_PX = 12;
const STEP_PX = 0.25;
/** A figure that fills this much of the height is large enough. */
const FULL = 0.99;
/** Height is nearly in proportion to the type. If so many guesses have missed, it is not. */
const GUESSES = 3;
/** Below this width embed.css leaves the type alone. */
const WIDE = matchMedia("(width >= 52rem)");

/** The last size that was chosen, over the frame's height. */
let lastShare = Number.POSITIVE_INFINITY;

export function startProjector() {
  fit();
  document.fonts.ready.then(fit);
  window.addEventListener("resize", fit);
  // Later redraws leave the size alone, so that a slider stays under the presenter's hand.
  document.addEventListener("firsttoken:change", fit, { once: true });
}

function fit() {
  const [figure] = all("[data-embedded]");
  html.dataset.fitting = ""; // a length that is in transition would be measured as it was
  if (figure && WIDE.matches) {
    fitType(figure);
  } else if (figure) {
    makeRoomForStops(figure);
  }
  delete html.dataset.fitting;
  scaleCharts(Number.parseFloat(getComputedStyle(html).fontSize) / 16);
}

/**
 * Each size that is tried lays out every stop in new fonts, so few are.
 * @param {HTMLElement} figure
 */
function fitType(figure) {
  const largest = innerWidth / NARROWEST_REM[isStep(figure) ? "step" : "figure"];
  let [fits, tooLarge] = [SMALLEST_PX, roundDown(largest) + STEP_PX];
  let [size, guess] = [0, lastShare * innerHeight];
  for (let tries = 0; tooLarge - fits > STEP_PX; tries++) {
    if (tries > GUESSES) guess = (fits + tooLarge) / 2;
    size = Math.min(Math.max(roundDown(guess), fits + STEP_PX), tooLarge - STEP_PX);
    const filled = heightAt(size, figure) / innerHeight;
    if (filled > 1) tooLarge = size;
    else fits = size;
    if (filled >= FULL && filled <= 1) break;
    guess = size / filled;
  }
  if (size !== fits) heightAt(fits, figure);
  lastShare = fits / innerHeight;
}

/**
 * Sets the type's size, and says how tall the page then is.
 * @param {number} size
 * @param {HTMLElement} figure
 */
function heightAt(size, figure) {
  html.style.setProperty("--fitted", `${size}px`);
  makeRoomForStops(figure);
  const overflow = html.scrollHeight > innerHeight ? html.scrollHeight : 0;
  return Math.max(document.body.getBoundingClientRect().height, overflow);
}

/** @param {number} size */
function roundDown(size) {
  return Math.floor(size / STEP_PX) * STEP_PX;
}
