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
  let [least, most] = [fontSize(), innerWidth / NARROWEST_REM];
  if ("embed" in html.dataset) {
    while (most - least > STEP_PX) {
      const size = (least + most) / 2;
      html.style.setProperty("--fitted", `${size}px`);
      if (document.body.getBoundingClientRect().height <= innerHeight) least = size;
      else most = size;
    }
    html.style.setProperty("--fitted", `${least}px`);
  }
  scaleCharts(fontSize() / 16);
}

function fontSize() {
  return Number.parseFloat(getComputedStyle(html).fontSize);
}
