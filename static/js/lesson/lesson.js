// Brings a lesson to life: joins its controls, address and figure to Python.

import { readQuery, showInAddress, startCopyLink } from "../address/link.js";
import { inputsIn, opensAtTop } from "../address/options.js";
import { keepStartingValues, startingValues } from "../address/reset.js";
import { restrict } from "../address/restrict.js";
import { deferred } from "../base/deferred.js";
import { html, on, onPage, readJson } from "../base/dom.js";
import { atAPace, catchUp } from "../base/history.js";
import { savesData } from "../base/sparing.js";
import { loadBokeh } from "../base/vendor.js";
import { need, needAtFigure, whenNeeded } from "../embed/need.js";
import { chartsAreNear, showPreview } from "../figure/charts.js";
import { forgetDrafts, showValues, startControls } from "../figure/controls.js";
import { startExperiments } from "../figure/experiments.js";
import { adoptRedraw, releasePanes, showRedraw } from "../figure/panes.js";
import { refreshPlayers } from "../figure/player.js";
import * as status from "../figure/status.js";
import { offered } from "../reader/carried.js";
import { judgeChallenge, startChallenges } from "../reader/challenge.js";
import { recordProgress } from "../reader/progress.js";
import { keepWinningBoard, winningBoard } from "../reader/work.js";
import { noticeIfOutdated } from "./outdated.js";
import { Python } from "./python.js";

/** For at most this long, Python's downloads leave the line to default charts in sight. */
const CHARTS_FIRST_MS = 2000;
/** A Python that is running has this long to make the default charts needless. */
const PYTHON_FIRST_MS = 300;
/** The notice of a restart goes with the next change, but not before it can have been read. */
const NOTICE_MS = 8000;
const LEFT = "The reader has left this lesson";

/** @type {LessonConfig} */
let config;
/** Whether the page is a lesson's, and the reader is still on it. */
let here = false;
let listening = false;
/** @type {Redraw | undefined} What the figure shows, once Python has drawn it. */
let shown;
/** Rejects when this start of Python fails, or the reader leaves. */
let failure = deferred();
/** Resolves when this start of Python has drawn the figure. */
let firstDrawing = deferred();
/** Python starts again by itself only once, so that a fault cannot keep it going round. */
let restarted = false;
let liveSince = 0;
/** Whether BokehJS is to be run at the worker's next word. */
let bokehIsDue = false;
let stopWaiting = () => {};

export const python = new Python({ progress, sketched, drawn, redrawn, failed });

export function startLessons() {
  onPage(() => {
    const [charts, lesson] = [readJson("chart-document"), readJson("lesson-config")];
    const delay = lesson && python.running ? PYTHON_FIRST_MS : 0;
    if (lesson && !python.started && savesData()) stopWaiting = needAtFigure();
    // If BokehJS does not arrive, each chart's sentence and table still stand.
    if (charts) whenNeeded(() => showPreview(charts, delay).catch(() => {}));
    if (lesson) enter(lesson);
  });
}

/** Lets go of the page, which another is about to replace. */
export function leaveLesson() {
  releasePanes();
  stopWaiting();
  if (!here) return;
  [here, shown] = [false, undefined];
  Reflect.deleteProperty(window, "firsttoken");
  failure.reject(new Error(LEFT));
  python.close(new Error(LEFT));
  forgetDrafts();
}

/** Also for Back and Forward among one page's fragments, whose addresses may hold older values. */
export function refreshAddress() {
  if (shown) showInAddress(shown.link);
}

/** @param {LessonConfig} lesson */
function enter(lesson) {
  [config, here, restarted] = [lesson, true, false];
  [failure, firstDrawing] = [deferred(), deferred()];
  window.firsttoken = { get, set };
  keepStartingValues();
  if (!listening) listen();
  if (html.dataset.barred) failed(`Python cannot start from a ${html.dataset.barred}`, false);
  else whenNeeded(start);
}

function listen() {
  listening = true;
  startControls(async (values, from, files = {}) => {
    const keeps = /** @type {HTMLElement | null} */ (from.closest("[data-keeps]"))?.dataset.keeps;
    const hand = { locked: inputsIn("lock"), keeps: keeps ?? "", files };
    const board = winningBoard(config, values);
    // A board that was won on another edition of the site may be refused here.
    return (board && (await change(board, from, hand))) || change(values, from, hand);
  });
  /** @type {Restart} */
  const restart = (values, from, id) =>
    change(values, from, { restart: id, locked: inputsIn("lock") });
  startExperiments(restart);
  startChallenges(restart);
  startCopyLink(() => wanted(shown?.link ?? readQuery(), {}));
  on("click", "[data-reset]", (button) => {
    change(startingValues(), button, { restart: button.closest(".figure")?.id });
  });
  on("click", "[data-offer]", (button) => {
    change(offered(button), button, { locked: inputsIn("lock") });
  });
  on("click", "[data-retry]", () => {
    [failure, firstDrawing, restarted] = [deferred(), deferred(), false];
    start();
  });
}

async function start() {
  status.showState("loading");
  status.showProgress(0);
  showControls();
  const link = Object.entries(shown?.link ?? readQuery());
  const asBuilt = !shown && link.length === 0 && opensAtTop();
  const hasCharts = document.getElementById("chart-document") !== null;
  // A worker cannot start while the page is busy with BokehJS, so the worker goes first.
  bokehIsDue = hasCharts && !asBuilt;
  if (python.started) {
    if (bokehIsDue) runBokehEarly();
  } else if (hasCharts && chartsAreNear()) {
    const mine = failure;
    python.start();
    const enough = new Promise((resolve) => setTimeout(resolve, CHARTS_FIRST_MS));
    await Promise.race([runBokehEarly(), enough]);
    if (!here || mine !== failure || !python.started) return;
  }
  const query = Object.fromEntries(link.map(([name, value]) => [name, String(value)]));
  python.open({ slug: config.slug, query, preload: config.preload, asBuilt });
}

/** A head start. The first redraw asks again, and reports failure. */
function runBokehEarly() {
  bokehIsDue = false;
  return loadBokeh().catch(() => {});
}

async function get() {
  need();
  const ended = failure.promise;
  /** @type {Promise<void>} */
  let awaited;
  do {
    awaited = firstDrawing.promise;
    const changes = python.pending.map((change) => change.outcome.promise);
    await Promise.race([ended, Promise.allSettled([awaited, ...changes])]);
  } while (awaited !== firstDrawing.promise); // Python was started again meanwhile
  catchUp();
  return shownState();
}

/** @param {Values} values */
async function set(values) {
  if (Object.prototype.toString.call(values) !== "[object Object]") {
    throw new TypeError("firsttoken.set takes an object of names and values");
  }
  if (!here || html.dataset.state === "failed") await failure.promise;
  forgetDrafts();
  const redraw = await Promise.race([failure.promise, send(values)]);
  if (!here || !redraw) throw new Error(LEFT);
  return structuredClone(redraw.state);
}

function shownState() {
  if (!shown) throw new Error(LEFT);
  return structuredClone(shown.state);
}

/**
 * A change by the reader's own hand. Resolves to whether it was accepted.
 * @param {Values} values
 * @param {HTMLElement} from
 * @param {Hand} hand
 */
async function change(values, from, hand) {
  if (!here) return false;
  if (hand.restart) forgetDrafts(config.kept);
  try {
    const { remark } = await send(values, hand);
    if (Object.keys(hand.files ?? {}).length > 0) {
      forgetDrafts(); // the file takes the place of any text that was refused
      showControls();
    }
    if (remark) status.showRefusal(from, remark);
    return true;
  } catch (error) {
    // Any other error is a crash, which has a notice of its own, or the reader's leaving.
    if (error instanceof RangeError) {
      status.showRefusal(from, error.message);
      noticeIfOutdated();
    }
    return false;
  }
}

/**
 * @param {Values} values
 * @param {Hand} [hand]
 */
function send(values, hand) {
  need();
  const settled = python.change(values, hand);
  if (html.dataset.state !== "live") html.dataset.stale ??= "moved";
  showControls();
  settled.catch(() => {
    if (python.pending.length === 0) delete html.dataset.working;
    if (here) showControls();
  });
  return settled;
}

/**
 * The values that the reader has asked for, shown yet or not.
 * @param {Values} base
 * @param {Values} defaults
 */
function wanted(base, defaults) {
  const values = { ...base };
  for (const change of python.pending) {
    const figure = change.hand?.restart;
    if (!figure) Object.assign(values, change.values);
    for (const [name, owner] of Object.entries(config.owners)) {
      if (owner !== figure || config.kept.includes(name)) continue;
      values[name] = change.values[name] ?? defaults[name];
      if (values[name] === undefined) delete values[name];
    }
  }
  return values;
}

function showControls() {
  const base = shown?.state.params ?? { ...config.defaults, ...readQuery() };
  showValues(wanted(base, config.defaults));
}

/**
 * @param {"loading" | "working"} type
 * @param {number} share
 */
function progress(type, share) {
  if (bokehIsDue) runBokehEarly();
  if (type === "working" && html.dataset.state === "live") html.dataset.working = "";
  status.showProgress(share);
}

/**
 * @param {Sketch} sketch
 * @param {AbortSignal} stillWanted
 */
function sketched(sketch, stillWanted) {
  progress("working", 0);
  return showRedraw(sketch, stillWanted, () => {
    restrict();
    showControls();
  });
}

/**
 * @param {Redraw} redraw
 * @param {AbortSignal} stillWanted
 * @param {() => void} settle takes the changes that it answers off the pending list
 */
async function drawn(redraw, stillWanted, settle) {
  delete html.dataset.working;
  const wasLive = html.dataset.state === "live";
  if (redraw.refusal) {
    if (!wasLive) python.fail(redraw.refusal);
    settle();
    return;
  }
  const isNews = shown !== undefined;
  const byHand = python.pending.length > 0 && python.pending.every(({ hand }) => hand);
  await showRedraw(redraw, stillWanted, () => {
    settle();
    shown = redraw;
    status.clearRefusals();
    restrict();
    showControls();
    refreshPlayers();
    judgeChallenge();
    recordProgress();
    keepWinningBoard(config, redraw.state.params);
  });
  if (byHand) atAPace(refreshAddress);
  else refreshAddress(); // a script may read the address as soon as it is answered
  if (redraw.notices.length > 0) keepStartingValues(redraw.link);
  status.showNotices(redraw.notices);
  if (!wasLive) liveSince = performance.now();
  else if (performance.now() - liveSince > NOTICE_MS) status.showRestart("");
  delete html.dataset.stale;
  delete html.dataset.working;
  status.showState("live");
  if (redraw.document) expectCharts();
  firstDrawing.resolve();
  if (isNews) status.announceResults();
  document.dispatchEvent(new CustomEvent("firsttoken:change", { detail: redraw.state }));
}

/**
 * @param {Redraw} redraw Python's own drawing of what the build drew
 * @param {AbortSignal} stillWanted
 */
async function redrawn(redraw, stillWanted) {
  if (redraw.refusal) return; // the first change will meet it again, and can say so
  await adoptRedraw(redraw, stillWanted);
  expectCharts();
}

/** A lesson may open with no chart, and show one at the touch of a control. */
function expectCharts() {
  if ("charts" in (NEEDS[config.slug] ?? {}) && !savesData()) runBokehEarly();
}

/**
 * @param {string} cause
 * @param {boolean} crashed
 */
function failed(cause, crashed) {
  if (!here) return; // the next lesson will start another worker
  delete html.dataset.working;
  if (crashed && !restarted) {
    restarted = true;
    if (html.dataset.state === "live") firstDrawing = deferred();
    status.showRestart(cause);
    start();
    return;
  }
  status.showRestart("");
  status.showState("failed", cause);
  failure.reject(new Error(cause));
  noticeIfOutdated();
}
