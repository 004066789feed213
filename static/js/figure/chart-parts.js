// The parts of a chart that need code in the page. Bokeh would evaluate them from text in its
// CustomJS models, which the Content Security Policy forbids.
import { html } from "../base/dom.js";
import { numberWriter } from "../base/locale.js";

const inFull = numberWriter({ maximumSignificantDigits: 4 });
const inBrief = numberWriter({ maximumSignificantDigits: 4, notation: "compact" });

/** Python is not told: in a notebook it listens, and could not read these. */
const ONLY_HERE = { sync: false };

/**
 * @param {BokehObject} plot from lessons/kit/plot.py
 * @param {Element} page has the theme's colours
 */
export function completePlot(plot, page = html) {
  for (const axis of [...plot.below, ...plot.left]) {
    axis.formatter.doFormat = (/** @type {number[]} */ ticks) => ticks.map(tickLabel);
  }
  const { Transform } = Bokeh.require("models/transforms/transform");
  for (const renderer of plot.data_renderers) {
    const { glyph } = renderer;
    dropSpareLooks(renderer);
    for (const name of ["fill_color", "hatch_color", "line_color"]) {
      if (!glyph[name]?.field) continue;
      const transform = Object.assign(new Transform(), { v_compute: themedBy(page) });
      glyph.setv({ [name]: { field: glyph[name].field, transform } }, ONLY_HERE);
    }
  }
  const [hover] = plot.toolbar.tools;
  hover.setv({ filters: { "@note": hasNote } }, ONLY_HERE);
}

/**
 * No mark is ever selected or muted. Left alone, Bokeh would copy each glyph for those states, and
 * work out the copies' colours and hatching at every change.
 * @param {BokehObject} renderer
 */
function dropSpareLooks(renderer) {
  const { glyph } = renderer;
  const places = ["x", "y", "xs", "ys"].filter((name) => name in glyph.properties);
  const plain = new glyph.constructor(Object.fromEntries(places.map((n) => [n, glyph[n]])));
  const looks = { selection_glyph: plain, nonselection_glyph: plain, muted_glyph: plain };
  renderer.setv(looks, ONLY_HERE);
}

/** @param {number} tick */
function tickLabel(tick) {
  return Math.abs(tick) >= 10_000 ? inBrief(tick) : inFull(tick);
}

/**
 * A canvas cannot use CSS variables, so a colour that follows the theme is looked up as it is drawn.
 * @param {Element} page
 */
function themedBy(page) {
  return (/** @type {string[]} */ colours) => {
    const style = getComputedStyle(page);
    return Array.from(colours, (each) =>
      each.startsWith("--") ? style.getPropertyValue(each) : each,
    );
  };
}

/** @type {(tool: BokehObject, dot: {value: string}) => boolean} */
const hasNote = (_, { value }) => value !== "";
