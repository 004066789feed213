// Gives each Bokeh plot of a document its place in the page.

import { all, html } from "../base/dom.js";
import { isNear, whenNear } from "../base/sparing.js";
import { loadBokeh } from "../base/vendor.js";
import { completePlot } from "./chart-parts.js";

const TYPE_PX = 12;
const PAINT_MS = 30;
/** Default charts that are far down the page wait this long, and then for any Python that is coming. */
const FAR_OFF_MS = 5000;

/** @type {Map<string, BokehObject>} */
const views = new Map();
/** @type {WeakSet<BokehObject>} Views in a closed fold, which are painted when it opens. */
const resting = new WeakSet();
let drawing = Promise.resolve();
let live = false;
let scale = 1;
/** Counts the pages that have been left, so that a chart which comes late is not drawn. */
let left = 0;

/**
 * Draws the default charts, which the build left in the page, unless Python gets there first.
 * @param {unknown} json
 */
export async function showPreview(json, afterMs = 0) {
  const page = left;
  if (!chartsAreNear()) {
    await new Promise((resolve) => {
      const callOff = whenNear(all("[data-chart]"), () => resolve(undefined));
      const hasPython = () => ["loading", "live"].includes(html.dataset.state ?? "");
      setTimeout(() => hasPython() || resolve(callOff()), FAR_OFF_MS);
    });
    if (live || page !== left) return;
  }
  await Promise.all([
    loadBokeh(),
    document.fonts.load("12px Inter").catch(() => {}),
    afterMs && new Promise((resolve) => setTimeout(resolve, afterMs)),
  ]);
  if (!live && page === left) await queue(readDocument(json));
}

export function chartsAreNear() {
  return location.hash !== "" || all("[data-chart]").some(isNear);
}

/** @param {unknown} json */
export function readDocument(json) {
  Bokeh.set_log_level("warn");
  return Bokeh.require("document").Document.from_json(json);
}

/** @param {BokehObject} liveDocument */
export function showCharts(liveDocument) {
  live = true;
  restFolded();
  document.addEventListener("toggle", restFolded, { capture: true }); // a repeat adds nothing
  return queue(liveDocument);
}

function restFolded() {
  for (const view of views.values()) {
    const isFolded = view.el.closest("details:not([open])") !== null;
    if (isFolded === resting.has(view)) continue;
    if (isFolded) {
      resting.add(view);
      view.pause();
    } else {
      resting.delete(view);
      view.unpause();
    }
  }
}

/** Frees the charts and documents of a page that the reader has left. */
export function releaseCharts() {
  left++;
  live = false;
  for (const view of views.values()) remove(view);
  views.clear();
  const documents = typeof Bokeh === "undefined" ? [] : [...Bokeh.documents];
  drawing = drawing.catch(() => {}).then(() => documents.forEach(release));
}

/** @param {BokehObject} view */
function remove(view) {
  Bokeh.index.delete(view);
  view.remove();
}

/** @param {BokehObject} source which BokehJS would keep in its list for ever */
function release(source) {
  const index = Bokeh.documents.indexOf(source);
  if (index < 0) return;
  Bokeh.documents.splice(index, 1);
  source.clear();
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

/**
 * Resolves once the charts in sight are in place. The others follow, each after a paint.
 * @param {BokehObject} source
 */
function queue(source) {
  const page = left;
  const inSight = drawing.catch(() => {}).then(() => place(source, page, isInSight));
  drawing = inSight.then(async () => {
    await place(source, page, afterPaint);
    if (page === left) dropOlderThan(source);
  });
  return inSight;
}

/** @param {HTMLElement} slot */
function isInSight(slot) {
  const { top, bottom } = slot.getBoundingClientRect();
  return top < innerHeight && bottom > 0;
}

/** @returns {Promise<boolean>} */
function afterPaint() {
  return new Promise((resolve) => setTimeout(resolve, PAINT_MS, true));
}

/**
 * @param {BokehObject} source
 * @param {number} page
 * @param {(slot: HTMLElement) => boolean | Promise<boolean>} isDue
 */
async function place(source, page, isDue) {
  if (page !== left) return;
  for (const slot of all("[data-chart]")) {
    const name = `chart:${slot.dataset.chart}`;
    const model = source.get_model_by_name(name);
    const shown = views.get(name);
    if (shown?.model === model) {
      // Its slot has been away, perhaps while the inputs left nothing to plot.
      if (shown.el.parentNode !== slot) slot.append(shown.el);
      continue;
    }
    if (!(await isDue(slot))) continue;
    if (page !== left) return;
    completePlot(model);
    if (scale !== 1) scaleMarks(model);
    const view = await Bokeh.require("core/build_views").build_view(model);
    if (page !== left) return view.remove();
    if (shown) remove(shown);
    view.build(slot);
    Bokeh.index.add(view);
    views.set(name, view);
  }
}

/** @param {BokehObject} source what came before it is the preview, or a crashed worker's */
function dropOlderThan(source) {
  for (const [name, view] of views) {
    if (view.model.document === source) continue;
    remove(view);
    views.delete(name);
  }
  Bokeh.documents.slice(0, Math.max(0, Bokeh.documents.indexOf(source))).forEach(release);
}
