// Brings a lesson to life: joins its controls, address and figure to Python.
import { forgetDrafts, showValues, startControls } from "./controls.js";
import { deferred } from "./deferred.js";
import { html, on } from "./dom.js";
import { startExperiments } from "./experiments.js";
import { readQuery, showInAddress, startCopyLink } from "./link.js";
import { need, whenNeeded } from "./need.js";
import { noticeIfOutdated } from "./outdated.js";
import { loadPanel, showRedraw } from "./panes.js";
import { refreshPlayers } from "./player.js";
import { recordProgress } from "./progress.js";
import { Python } from "./python.js";
import { keepStartingValues, startingValues } from "./reset.js";
import { holdingLocks, restrict } from "./restrict.js";
import * as status from "./status.js";

/** @type {LessonConfig} */
let config;
/** @type {Redraw | undefined} What the figure shows, once Python has drawn it. */
let shown;
/** Rejects when this start of Python fails. */
let failure = deferred();
/** Resolves when this start of Python has drawn the figure. */
let firstDrawing = deferred();

const python = new Python({ progress, drawn, failed });

/** @param {LessonConfig} lessonConfig */
export function startLesson(lessonConfig) {
  config = lessonConfig;
  window.firsttoken = { get, set };
  keepStartingValues();
  startControls((values, from) => change(holdingLocks(values, from, wantedParams()), from));
  startExperiments((values, from) => change(values, from, true));
  startCopyLink(() => wanted(shown?.link ?? readQuery(), {}));
  on("click", "[data-reset]", (button) => change(startingValues(), button, true));
  on("click", "[data-retry]", start);
  if (html.dataset.barred) failed(`Python cannot start from a ${html.dataset.barred}`);
  else whenNeeded(start);
}

function start() {
  if (html.dataset.state === "failed") [failure, firstDrawing] = [deferred(), deferred()];
  status.showState("loading");
  status.showProgress(0);
  showControls();
  const link = Object.entries(shown?.link ?? readQuery());
  python.start(config, Object.fromEntries(link.map(([name, value]) => [name, String(value)])));
  loadPanel().catch(() => {}); // a head start; the first redraw asks again, and reports failure
}

async function get() {
  need();
  const changes = python.pending.map((change) => change.outcome.promise);
  await Promise.race([failure.promise, Promise.allSettled([firstDrawing.promise, ...changes])]);
  return structuredClone(/** @type {Redraw} */ (shown).state);
}

/** @param {Values} values */
async function set(values) {
  if (Object.prototype.toString.call(values) !== "[object Object]") {
    throw new TypeError("firsttoken.set takes an object of names and values");
  }
  if (html.dataset.state === "failed") await failure.promise;
  forgetDrafts();
  await Promise.race([failure.promise, send(values, false)]);
  return structuredClone(/** @type {Redraw} */ (shown).state);
}

/**
 * A change by the reader's own hand. Resolves to whether it was accepted.
 * @param {Values} values
 * @param {HTMLElement} from
 */
async function change(values, from, fromDefaults = false) {
  if (fromDefaults) forgetDrafts();
  try {
    await send(values, fromDefaults);
    return true;
  } catch (error) {
    status.showRefusal(from, /** @type {Error} */ (error).message);
    noticeIfOutdated();
    return false;
  }
}

/**
 * @param {Values} values
 * @param {boolean} fromDefaults
 */
function send(values, fromDefaults) {
  need();
  const settled = python.change(values, fromDefaults);
  if (html.dataset.state !== "live") html.dataset.stale ??= "moved";
  showControls();
  settled.catch(showControls);
  return settled;
}

/**
 * The values that the reader has asked for, shown yet or not.
 * @param {Values} base
 * @param {Values} defaults
 */
function wanted(base, defaults) {
  let values = base;
  for (const change of python.pending) {
    values = { ...(change.fromDefaults ? defaults : values), ...change.values };
  }
  return values;
}

function wantedParams() {
  return wanted(shown?.state.params ?? { ...config.defaults, ...readQuery() }, config.defaults);
}

function showControls() {
  showValues(wantedParams());
}

/**
 * @param {"loading" | "working"} type
 * @param {number} share
 */
function progress(type, share) {
  if (type === "working") html.dataset.working = "";
  status.showProgress(share);
}

/**
 * @param {Redraw} redraw
 * @param {() => void} settle takes the changes that it answers off the pending list
 */
async function drawn(redraw, settle) {
  delete html.dataset.working;
  if (redraw.refusal) {
    if (html.dataset.state !== "live") python.fail(redraw.refusal);
    settle();
    return;
  }
  const isNews = shown !== undefined;
  await showRedraw(redraw, () => {
    settle();
    shown = redraw;
    status.clearRefusals();
    restrict();
    showControls();
    refreshPlayers();
    recordProgress();
  });
  showInAddress(redraw.link);
  if (redraw.notices.length > 0) keepStartingValues(redraw.link);
  status.showNotices(redraw.notices);
  delete html.dataset.stale;
  status.showState("live");
  firstDrawing.resolve();
  if (isNews) status.announceResults();
  document.dispatchEvent(new CustomEvent("firsttoken:change", { detail: redraw.state }));
}

/** @param {string} cause */
function failed(cause) {
  // A change that has brought Python down once would do so again on a retry.
  if (html.dataset.state === "live") python.pending = [];
  delete html.dataset.working;
  status.showState("failed", cause);
  failure.reject(new Error(cause));
  noticeIfOutdated();
}
