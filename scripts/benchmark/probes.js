// Runs in every page of the benchmark, before the page's own scripts. Times are in milliseconds.

/** @returns {Promise<number>} once the next frame has been painted */
function painted() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now());
      port2.postMessage(null);
    });
  });
}

function redrawn() {
  return new Promise((resolve) => {
    document.addEventListener("firsttoken:change", resolve, { once: true });
  });
}

/**
 * The formulas' result is on the page, though a simulation may still be going on beside it.
 * @param {Promise<unknown>} until
 */
function sketched(until) {
  return new Promise((resolve) => {
    const watcher = new MutationObserver(resolve);
    watcher.observe(document.body, { subtree: true, attributeFilter: ["data-sketched"] });
    until.finally(() => watcher.disconnect());
  });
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
  while (!ready()) await new Promise((resolve) => setTimeout(resolve, 10));
  return painted();
}

const probes = {
  liveAt: redrawn().then(() => performance.now()),
  figureAt: location.protocol === "about:" ? undefined : Promise.race([figureShown(), redrawn()]),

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
   * Moves a slider to new stops, one at a time, and then back to where it was.
   * @param {string} name
   * @param {number} moves
   */
  async slide(name, moves) {
    /** @type {number[]} */
    const times = [];
    const [first, last] = [sliderOf(name).valueAsNumber, Number(sliderOf(name).max)];
    const stops = Array.from({ length: moves }, (_, i) => Math.round((i * last) / (moves - 1)));
    for (const stop of [...new Set(stops), first]) {
      if (stop === sliderOf(name).valueAsNumber) continue;
      const start = performance.now();
      move(sliderOf(name), stop);
      const whole = window.firsttoken.get();
      await Promise.race([whole, sketched(whole)]);
      times.push((await painted()) - start);
      await whole;
      await new Promise((resolve) => setTimeout(resolve, 20 + 17 * Math.random()));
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
    await new Promise((resolve) => setTimeout(resolve, 300));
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
