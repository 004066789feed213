// Play, pause, step and scrub for every timeline on the page.
import { all, html, on, onPage, prefersStillness, setText } from "../base/dom.js";
import { numberWriter } from "../base/locale.js";
import { Timeline } from "./timeline.js";

const SCRUB_STEPS = 1000;
const LONGEST_FRAME_S = 0.25;
const PAUSE_BEFORE_LOOPING_S = 1.5;
/** The clock and the scrubber lay out the page, which costs more than most pictures' frames. */
const READOUT_EVERY_S = 0.045;
const threeDigits = numberWriter({ minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const upToThreeDigits = numberWriter({ maximumSignificantDigits: 3 });

/** @type {WeakMap<Element, Player>} */
const players = new WeakMap();
/** A timeline plays by itself when it first comes into view, and only while it is in view. */
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) players.get(target)?.seen(isIntersecting);
  },
  { threshold: 0.15 },
);

class Player {
  #root;
  #timeline;
  #position = 1;
  #resting = true;
  #playing = false;
  #visible = false;
  #touched = false;
  /** Whether it was last started with no press of its own buttons. */
  #unasked = false;
  #frame = 0;
  #sinceReadoutS = 0;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    this.#timeline = new Timeline(root);
    watcher.observe(root);
  }

  /**
   * After a redraw: the new timeline, at the same place.
   * @param {boolean} replaying or else playing from its start
   */
  refresh(replaying) {
    this.#timeline = new Timeline(this.#root);
    if (replaying && !prefersStillness()) return this.replay();
    this.#show(this.#resting ? this.#timeline.restPosition : this.#position);
    // A link's own figure has only now arrived.
    if (this.#visible && !this.#touched && html.dataset.stale === "link") this.replay();
  }

  /** @param {boolean} visible */
  seen(visible) {
    this.#visible = visible;
    const isStale = html.dataset.stale && this.#root.closest("[data-pane]");
    if (visible && !this.#touched && !isStale) this.replay();
    else this.run();
  }

  replay() {
    this.#touched = true;
    if (!prefersStillness()) this.act("restart");
    this.#unasked = true;
  }

  /** Whoever drags a slider is comparing, and needs each whole picture and not a part of it. */
  skipToRest() {
    if (!this.#unasked || !this.#playing || this.#timeline.playback.loop) return;
    [this.#playing, this.#resting] = [false, true];
    this.#show(this.#timeline.restPosition);
    this.run();
  }

  /**
   * @param {string} action
   * @param {number} [position] for "scrub"
   */
  act(action, position = 0) {
    [this.#touched, this.#resting, this.#unasked] = [true, false, false];
    this.#playing = action === "restart" || (action === "toggle" && !this.#playing);
    const restart = action === "restart" || (this.#playing && this.#position >= 1);
    const stepped = action === "back" || action === "forward" ? this.#nextStop(action) : undefined;
    this.#show(restart || action === "scrub" ? position : (stepped ?? this.#position));
    this.run();
  }

  /** @param {"back" | "forward"} direction */
  #nextStop(direction) {
    const now = this.#timeline.timeAt(Math.min(1, this.#position));
    const { stops } = this.#timeline.playback;
    const stop = direction === "back" ? stops.findLast((t) => t < now) : stops.find((t) => t > now);
    return this.#timeline.positionOf(stop ?? now);
  }

  /** Moves on from here, if it is playing and anyone can see it. */
  run() {
    cancelAnimationFrame(this.#frame);
    /** @type {number | undefined} */
    let before;
    /** @param {number} now */
    const tick = (now) => {
      this.#advance(Math.min(LONGEST_FRAME_S, (now - (before ?? now)) / 1000));
      before = now;
      if (this.#playing && this.#root.isConnected) this.#frame = requestAnimationFrame(tick);
    };
    const watched = this.#visible && !("held" in html.dataset);
    if (this.#playing && watched) this.#frame = requestAnimationFrame(tick);
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const { length, playback } = this.#timeline;
    const position = length > 0 ? this.#position + seconds / length : 1;
    if (position >= 1 && !playback.loop) this.#playing = false;
    this.#sinceReadoutS += seconds;
    const isDue = !this.#playing || this.#sinceReadoutS > READOUT_EVERY_S;
    this.#show((position - 1) * length > PAUSE_BEFORE_LOOPING_S ? 0 : position, isDue);
  }

  /** @param {number} position */
  #show(position, withReadout = true) {
    this.#position = position;
    const shown = Math.min(1, position);
    const time = this.#timeline.timeAt(shown);
    this.#timeline.show(time);
    if (!withReadout) return;
    this.#sinceReadoutS = 0;
    this.#root.toggleAttribute("data-playing", this.#playing);
    for (const part of all("[data-player]", this.#root)) {
      const role = part.dataset.player;
      if (role === "clock") setText(part, clock(time));
      if (role === "pace") setText(part, pace(part, this.#timeline.stretchAt(shown).slowdown));
      if (role === "scrub" && part instanceof HTMLInputElement) {
        part.value = String(shown * SCRUB_STEPS);
        part.style.setProperty("--filled", String(shown));
        part.setAttribute("aria-valuetext", clock(time));
      }
    }
  }
}

export function startPlayers() {
  onPage(() => {
    watcher.disconnect();
    refreshPlayers();
  });
  on("click", "button[data-player]", (button) => {
    holdPlayers(false); // whatever the host said, someone is here
    playerOf(button)?.act(button.dataset.player ?? "");
  });
  on("input", "input[data-player]", scrub);
  on("input", "[data-control] [type=range]", (slider) => {
    const figure = slider.closest(".figure") ?? undefined;
    for (const root of all("[data-timeline]", figure)) players.get(root)?.skipToRest();
  });
}

/** @param {HTMLElement} part */
export function playerOf(part) {
  const scope = part.closest("[data-timeline]") ?? part.closest(".figure");
  return players.get(scope?.querySelector("[data-timeline]") ?? scope ?? part);
}

/** @param {HTMLElement} scrubber */
export function scrub(scrubber) {
  const position = /** @type {HTMLInputElement} */ (scrubber).valueAsNumber / SCRUB_STEPS;
  playerOf(scrubber)?.act("scrub", position);
}

/** @param {ParentNode} [within] */
export function refreshPlayers(within, replaying = false) {
  for (const root of all("[data-timeline]", within)) {
    const player = players.get(root) ?? new Player(root);
    players.set(root, player);
    player.refresh(replaying);
  }
}

/** @param {boolean} held whether every animation waits where it is */
export function holdPlayers(held) {
  html.toggleAttribute("data-held", held);
  for (const root of all("[data-timeline]")) players.get(root)?.run();
}

/** @param {HTMLElement} within */
export function replay(within) {
  for (const root of all("[data-timeline]", within)) players.get(root)?.replay();
}

/** @param {number} seconds */
function clock(seconds) {
  const [value, unit] =
    seconds < 1 ? [seconds * 1000, "ms"] : seconds < 180 ? [seconds, "s"] : [seconds / 60, "min"];
  return `${value ? threeDigits(value) : 0}\u00a0${unit}`;
}

/**
 * @param {HTMLElement} label holds the words
 * @param {number} slowdown
 */
function pace({ dataset }, slowdown) {
  const words = slowdown === 1 ? dataset.real : slowdown > 1 ? dataset.slower : dataset.faster;
  const times = Math.max(slowdown, 1 / slowdown);
  return (words ?? "").replace("{}", upToThreeDigits(times));
}
