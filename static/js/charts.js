// Gives each Bokeh plot of a document its place in the page.
import { all, html } from "./dom.js";
import { loadScripts } from "./vendor.js";

const TYPE_PX = 12;

/** @type {Map<string, BokehObject>} */
const views = new Map();
let drawing = Promise.resolve();
let live = false;
let scale = 1;

/**
 * Draws the default charts, which the build left in the page, unless Python gets there first.
 * @param {unknown} json
 */
export async function showPreview(json) {
  await Promise.all([
    loadScripts("bokeh.min.js"),
    document.fonts.load("12px Inter").catch(() => {}),
  ]);
  if (!live) await queue(readDocument(json));
}

/** @param {unknown} json */
export function readDocument(json) {
  Bokeh.set_log_level("warn");
  return Bokeh.require("document").Document.from_json(json);
}

/** @param {BokehObject} liveDocument */
export function showCharts(liveDocument) {
  live = true;
  return queue(liveDocument);
}

/** Axes, labels and marks in ink take their colours from the page's CSS as they are drawn. */
export function repaintCharts() {
  for (const view of views.values()) {
    for (const renderer of view.model.data_renderers) renderer.data_source.change.emit();
    view.request_repaint();
  }
}

/**
 * Has Bokeh draw larger type and marks. To stretch its canvas would blur them.
 * @param {number} times
 */
export function scaleCharts(times) {
  if (times === scale) return;
  scale = times;
  html.style.setProperty("--chart-type", `${TYPE_PX * scale}px`);
  for (const view of views.values()) {
    scaleMarks(view.model);
    view.invalidate_layout();
  }
}

/** @param {BokehObject} plot from lessons/kit/plot.py */
function scaleMarks(plot) {
  const { LinearInterpolator } = Bokeh.require("models/transforms/linear_interpolator");
  for (const { glyph } of plot.data_renderers) {
    for (const name of ["line_width", "size"]) {
      if (!glyph[name]?.field) continue;
      const transform = new LinearInterpolator({ x: [0, 100], y: [0, 100 * scale] });
      glyph[name] = { field: glyph[name].field, transform };
    }
  }
}

/** @param {BokehObject} source */
function queue(source) {
  drawing = drawing.catch(() => {}).then(() => place(source));
  return drawing;
}

/** @param {BokehObject} source */
async function place(source) {
  for (const slot of all("[data-chart]")) {
    const name = `chart:${slot.dataset.chart}`;
    const model = source.get_model_by_name(name);
    const shown = views.get(name);
    if (shown?.model === model && shown.el.parentNode === slot) continue;
    if (scale !== 1) scaleMarks(model);
    const view = await Bokeh.require("core/build_views").build_view(model);
    shown?.remove();
    view.build(slot);
    Bokeh.index.add(view);
    views.set(name, view);
  }
}
