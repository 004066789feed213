// `size=projector` in an embed: the largest type at which the figure fits its frame.
import { scaleCharts } from "./charts.js";
import { html } from "./dom.js";

/** Controls and stage need this many rem between them. */
const NARROWEST_REM = 54;
const STEP_PX = 0.5;

export function startProjector() {
  fit();
  document.fonts.ready.then(fit);
  window.addEventListener("resize", fit);
  // Later redraws leave the size alone, so that a slider stays under the presenter's hand.
  document.addEventListener("firsttoken:change", fit, { once: true });
}

function fit() {
  html.style.removeProperty("--fitted");
  const least = fontSize();
  if ("embed" in html.dataset) {
    for (let size = innerWidth / NARROWEST_REM; size > least; size -= STEP_PX) {
      html.style.setProperty("--fitted", `${size}px`);
      if (document.body.getBoundingClientRect().height <= innerHeight) break;
      html.style.removeProperty("--fitted");
    }
  }
  scaleCharts(fontSize() / 16);
}

function fontSize() {
  return Number.parseFloat(getComputedStyle(html).fontSize);
}
