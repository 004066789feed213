// Runs in every page of the benchmark, before the page's own scripts. Times are in milliseconds.

const FRAME_PATIENCE_MS = 30_000;
/** Kept for good, so that no message is collected with its channel. */
const afterFrame = new MessageChannel();
afterFrame.port1.start();

/** @returns {Promise<number>} once the next frame has been painted */
function painted() {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, FRAME_PATIENCE_MS, new Error("the browser draws no frames"));
    requestAnimationFrame(() => {
      clearTimeout(timer);
      afterFrame.port1.addEventListener("message", () => resolve(performance.now()), {
        once: true,
      });
      afterFrame.port2.postMessage(null);
    });
  });
}

function redrawn() {
  return new Promise((resolve) => {
    document.addEventListener("firsttoken:change", resolve, { once: true });
  });
}

/**
 * When the page is painted after one of these attributes changes, or else after `whole`.
 * @param {Promise<unknown>} whole
 * @param {string[]} attributeFilter
 */
async function paintedAfter(whole, ...attributeFilter) {
  await new Promise((resolve, reject) => {
    const watcher = new MutationObserver(resolve);
    watcher.observe(document.documentElement, { subtree: true, attributeFilter });
    whole.then(resolve, reject).finally(() => watcher.disconnect());
  });
  return painted();
}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * @param {HTMLInputElement} slider
 * @param {number} stop
 */
function move(slider, stop) {
  slider.value = String(stop);
  slider.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {string} name */
function sliderOf(name) {
  return /** @type {HTMLInputElement} */ (
    document.querySelector(`[type=range][data-name=${name}]`)
  );
}

/** The first figure is on the screen, in its fonts or not, and its charts are drawn. */
async function figureShown() {
  const charts = () => [...document.querySelectorAll("#figure [data-chart]")];
  const ready = () =>
    document.querySelector("#figure .controls") &&
    performance.getEntriesByName("first-contentful-paint").length > 0 &&
    charts().every((slot) => slot.firstElementChild?.shadowRoot?.childElementCount);
  while (!ready()) await sleep(10);
  return painted();
}

/** The root element, once the page's script has run. */
async function started() {
  while (!window.firsttoken) await sleep(10);
  return document.documentElement;
}

/** Rejects if Python fails, which would otherwise be waited for without end. */
async function failure() {
  while (document.documentElement?.dataset.state !== "failed") await sleep(1000);
  throw new Error(`Python failed: ${document.querySelector("[data-cause]")?.textContent}`);
}

const probes = {
  liveAt: Promise.race([redrawn(), failure()]).then(() => performance.now()),
  figureAt: location.protocol === "about:" ? undefined : Promise.race([figureShown(), redrawn()]),

  /**
   * The debugger that drives the browser keeps a copy of every response, which no reader's tab does.
   * So for counting memory, each address is fetched only once.
   */
  fetchOnlyOnce() {
    const [real, answers] = [window.fetch, new Map()];
    window.fetch = async (address) => {
      if (!answers.has(address)) answers.set(address, real(address));
      return (await answers.get(address)).clone();
    };
  },

  /** @param {string} slug */
  async follow(slug) {
    const link = Object.assign(document.createElement("a"), { href: `../${slug}/index.html` });
    document.body.append(link);
    const [start, live] = [performance.now(), redrawn()];
    link.click();
    await live;
    return (await painted()) - start;
  },

  /**
   * Moves each step's control through its stops, round and round until the lesson is live.
   * A move is timed from when it was due, so a page that is too busy to hear it is late.
   */
  async stepUntilLive() {
    const { dataset } = await started();
    /** @type {number[]} */
    const times = [];
    const steps = [...document.querySelectorAll(".step-figure:has(.step-control)")];
    for (let turn = 0; dataset.state === "loading"; turn++) {
      const step = steps[turn % steps.length];
      step.scrollIntoView({ behavior: "instant" });
      await painted();
      const inputs = [...step.querySelectorAll(".step-control input")];
      const stops = step.querySelectorAll("template[data-stop]").length;
      for (let stop = 0; stop < stops && dataset.state === "loading"; stop++) {
        const input = /** @type {HTMLInputElement} */ (inputs[stop] ?? inputs[0]);
        const pause = 50 + Math.floor(17 * Math.random());
        const due = performance.now() + pause;
        await sleep(pause);
        if (input.type === "radio") input.click();
        else move(input, stop);
        times.push((await painted()) - due);
      }
    }
    return times;
  },

  /**
   * Moves a slider to new stops, one at a time, and then back to where it was. Each move has the
   * time to its first `sign`, which may be progress; to its `answer`, which may be the formulas'
   * while a simulation goes on; and to the `whole` result.
   * @param {string} name
   * @param {number} moves
   */
  async slide(name, moves) {
    const times = [];
    const [first, last] = [sliderOf(name).valueAsNumber, Number(sliderOf(name).max)];
    const stops = Array.from({ length: moves }, (_, i) => Math.round((i * last) / (moves - 1)));
    for (const stop of [...new Set(stops), first]) {
      if (stop === sliderOf(name).valueAsNumber) continue;
      const start = performance.now();
      // In a moment, because the page may change at once, and must be watched by then.
      const done = Promise.resolve().then(() => {
        move(sliderOf(name), stop);
        return window.firsttoken.get();
      });
      const [sign, answer, whole] = await Promise.all([
        paintedAfter(done, "data-sketched", "data-working"),
        paintedAfter(done, "data-sketched"),
        done.then(painted),
      ]);
      times.push({ sign: sign - start, answer: answer - start, whole: whole - start });
      await sleep(20 + 17 * Math.random());
    }
    return times;
  },

  /**
   * Drags a slider from end to end, a move a frame. Returns the wait after the last move.
   * @param {string} name
   */
  async drag(name) {
    const last = Number(sliderOf(name).max);
    for (let frame = 0; frame <= 60; frame++) {
      await painted();
      move(sliderOf(name), Math.round((frame * last) / 60));
    }
    const [start, stops] = [performance.now(), JSON.parse(sliderOf(name).dataset.stops ?? "")];
    const { params } = await window.firsttoken.get();
    if (params[name] !== stops[last]) throw new Error(`${name} ended on ${params[name]}`);
    return (await painted()) - start;
  },

  /**
   * Plays a timeline from its start, and counts frames a second while it plays.
   * @param {HTMLElement} timeline
   */
  async framesPerSecond(timeline) {
    timeline.scrollIntoView({ block: "center", behavior: "instant" });
    await sleep(300);
    move(/** @type {HTMLInputElement} */ (timeline.querySelector("[data-player=scrub]")), 0);
    /** @type {HTMLElement} */ (timeline.querySelector("[data-player=toggle]")).click();
    const start = await new Promise(requestAnimationFrame);
    let [frames, now] = [0, start];
    for (; now - start < 4000 && timeline.hasAttribute("data-playing"); frames++) {
      now = await new Promise(requestAnimationFrame);
    }
    return (1000 * frames) / (now - start);
  },
};

Object.assign(window, { probes });
