// Shows a redraw of the lesson's Panel document.
//
// Panel would draw an HTML pane afresh, inside a shadow root. We merge it into the page instead:
// the pre-rendered figure comes alive where it stands, and focus and open details survive.
import { all } from "../base/dom.js";
import { releaseCharts, showCharts } from "./charts.js";
import { mergeChildren, parse } from "./merge.js";
import { Mirror } from "./mirror.js";

const ESCAPES = Object.entries({
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&#x27;": "'",
  "&amp;": "&",
});

/** @type {Mirror | undefined} */
let mirror;
/** @type {WeakMap<HTMLElement, string>} */
const shownText = new WeakMap();

export function releasePanes() {
  mirror = undefined;
  releaseCharts();
}

/**
 * @param {Pick<Redraw, "document" | "patch"> & Partial<Sketch>} redraw
 * @param {AbortSignal} wanted aborted if the page or the worker goes meanwhile
 * @param {() => void} afterMerge called before the browser can paint
 */
export async function showRedraw(redraw, wanted, afterMerge) {
  if (!redraw.document && !redraw.patch) return afterMerge(); // the build's drawing stands
  const { mine, changePlots } = await follow(redraw, wanted);
  for (const pane of all("[data-pane]")) {
    const text = mine.textOf(pane.dataset.pane ?? "");
    if (text !== shownText.get(pane)) merge(pane, text);
    shownText.set(pane, text);
    pane.toggleAttribute("data-sketched", !!redraw.sketched?.includes(pane.dataset.pane ?? ""));
  }
  afterMerge();
  changePlots();
  if (mine.charts) await showCharts(mine.charts);
  wanted.throwIfAborted();
}

/**
 * Takes on a document whose panes the page shows already. They are left as the reader has them.
 * @param {Pick<Redraw, "document">} redraw
 * @param {AbortSignal} wanted
 */
export async function adoptRedraw(redraw, wanted) {
  const { mine } = await follow(redraw, wanted);
  for (const pane of all("[data-pane]")) shownText.set(pane, mine.textOf(pane.dataset.pane ?? ""));
  if (mine.charts) await showCharts(mine.charts);
}

/**
 * @param {Pick<Redraw, "document" | "patch">} redraw
 * @param {AbortSignal} wanted
 */
async function follow(redraw, wanted) {
  if (redraw.document) mirror = new Mirror(redraw.document);
  const mine = /** @type {Mirror} */ (mirror);
  const changePlots = await mine.update(redraw.patch, wanted);
  wanted.throwIfAborted();
  return { mine, changePlots };
}

/**
 * @param {HTMLElement} pane
 * @param {string} text HTML, escaped once more by Panel for the journey
 */
function merge(pane, text) {
  const markup = ESCAPES.reduce((sofar, [code, sign]) => sofar.replaceAll(code, sign), text);
  const hadFocus = pane.contains(document.activeElement);
  mergeChildren(pane, parse(markup));
  // A button that has done its job may be gone. The reader goes on from the result.
  if (hadFocus && !pane.contains(document.activeElement)) all(".result", pane)[0]?.focus();
}
