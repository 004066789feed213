// Gives up on something that has been silent for too long.

export const SOON_MS = 50;

/** It counts ticks in a visible tab, so time asleep or in the background is held against no one. */
export class Watchdog {
  #timer = 0;
  #soon = 0;

  get running() {
    return this.#timer !== 0;
  }

  /**
   * Starts the count afresh.
   * @param {number} seconds
   * @param {(cause: string) => void} giveUp
   * @param {() => void} [waiting] called soon, and then each second
   */
  start(seconds, giveUp, waiting) {
    this.stop();
    if (waiting) this.#soon = window.setTimeout(waiting, SOON_MS);
    let silent = 0;
    this.#timer = window.setInterval(() => {
      if (document.hidden) return;
      if (++silent < seconds) return waiting?.();
      this.stop();
      giveUp(`> ${seconds} s`);
    }, 1000);
  }

  stop() {
    clearTimeout(this.#soon);
    clearInterval(this.#timer);
    this.#timer = 0;
  }
}
