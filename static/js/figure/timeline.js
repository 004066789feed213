// Shows one instant of a timeline that Python computed. See lessons/kit/timeline.py.
import { all, setText } from "../base/dom.js";

export class Timeline {
  /** @param {HTMLElement} root */
  constructor(root) {
    /** @type {Playback} */
    this.playback = JSON.parse(root.dataset.timeline ?? "");
    let [from, played] = [0, 0];
    /** Each stretch, with where it starts in modelled time and in the reader's own. */
    this.stretches = this.playback.pace.map(([until, slowdown]) => {
      const stretch = { from, until, slowdown, played };
      played += (until - from) * slowdown;
      from = until;
      return stretch;
    });
    /** Seconds that it takes to play. */
    this.length = played;
    this.spans = all("[data-during]", root).map((element) => {
      const [start, end] = JSON.parse(element.dataset.during ?? "");
      return { element, start, end, progress: Number.NaN };
    });
    this.tracks = all("[data-frames]", root).map((element) => ({
      element,
      into: element.dataset.into ?? "text",
      /** @type {[number, Value][]} */
      frames: JSON.parse(element.dataset.frames ?? ""),
      index: -1,
    }));
  }

  get restPosition() {
    return this.positionOf(this.playback.rest);
  }

  /** @param {number} position from 0 to 1 of the playing time */
  stretchAt(position) {
    const played = position * this.length;
    return this.stretches.findLast((stretch) => stretch.played <= played) ?? this.stretches[0];
  }

  /** @param {number} position */
  timeAt(position) {
    const { from, until, slowdown, played } = this.stretchAt(position);
    // Rounded, so that stepping to an instant lands on it and not just short.
    const time = Number((from + (position * this.length - played) / slowdown).toPrecision(9));
    return position >= 1 ? until : time;
  }

  /** @param {number} time */
  positionOf(time) {
    const stretch = this.stretches.findLast(({ from }) => from <= time) ?? this.stretches[0];
    const played = stretch.played + (time - stretch.from) * stretch.slowdown;
    return this.length > 0 ? Math.min(1, played / this.length) : 1;
  }

  /** @param {number} time */
  show(time) {
    for (const span of this.spans) {
      const { element, start, end } = span;
      const progress = time >= end ? 1 : time < start ? -1 : (time - start) / (end - start);
      if (progress === span.progress) continue;
      span.progress = progress;
      element.dataset.phase = progress < 0 ? "before" : progress < 1 ? "during" : "after";
      element.style.setProperty("--p", Math.max(0, progress).toFixed(4));
    }
    for (const track of this.tracks) {
      const index = Math.max(
        0,
        track.frames.findLastIndex(([at]) => at <= time),
      );
      if (index === track.index || track.frames.length === 0) continue;
      track.index = index;
      write(track.element, track.into, String(track.frames[index][1]));
    }
  }
}

/**
 * @param {HTMLElement} element
 * @param {string} into
 * @param {string} value
 */
function write(element, into, value) {
  if (into === "text") setText(element, value);
  else if (into.startsWith("--")) element.style.setProperty(into, value);
  else element.setAttribute(into, value);
}
