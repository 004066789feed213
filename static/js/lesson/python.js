// The page's end of the line to Python: it sends changes and settles a promise for each.
// One worker serves every lesson that the reader goes on to.
import { deferred } from "../base/deferred.js";
import { addressOf } from "../base/vendor.js";
import { SOON_MS, Watchdog } from "../base/watchdog.js";
import { takeFirstWorker } from "./first-worker.js";

/** With no progress for this long, a load has stalled, or a computation has hung or died. */
const LOADING_S = 90;
const COMPUTING_S = 30;

/**
 * @typedef {object} Change
 * @property {number} id
 * @property {Values} values
 * @property {Hand} [hand] none for a script's
 * @property {ReturnType<typeof deferred<Redraw>>} outcome
 *
 * @typedef {object} Listener
 * @property {(type: "loading" | "working", share: number) => void} progress
 * @property {(redraw: Redraw, wanted: AbortSignal, settle: () => void) => Promise<void>} drawn
 * @property {(redraw: Redraw, wanted: AbortSignal) => Promise<void>} redrawn what the build drew
 * @property {(sketch: Sketch, wanted: AbortSignal) => Promise<void>} sketched
 * @property {(cause: string, crashed: boolean) => void} failed `crashed` if it had been running
 */

export class Python {
  /** @type {Change[]} Sent, and not yet shown or refused. */
  pending = [];
  /** Whether the worker has got as far as opening a lesson. */
  running = false;
  /** @type {Worker | undefined} */
  #worker;
  #listener;
  /** @type {"closed" | "opening" | "opened" | "live"} How far the page's lesson has got. */
  #stage = "closed";
  #visit = 0;
  #wanted = new AbortController();
  #inbox = Promise.resolve();
  #lastId = 0;
  #watchdog = new Watchdog();
  /** When the change in hand was made, if it had no other to wait for. */
  #askedAt = 0;
  /** Whether the last such change kept the reader waiting. The next is then expected to. */
  #slow = false;
  /** The worker's last message. To repeat itself is no progress. */
  #last = /** @type {FromWorker | undefined} */ (undefined);
  /** How many workers have failed without a word, perhaps for a bad copy of their script. */
  #stillborn = 0;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  get started() {
    return this.#worker !== undefined;
  }

  /** Starts a worker if there is none. It downloads nothing until a lesson is opened. */
  start() {
    try {
      this.#worker ??= this.#startWorker();
    } catch (error) {
      this.fail(String(error));
    }
  }

  /**
   * Opens a lesson, in a fresh worker if there is none. Changes made meanwhile are sent on to it.
   * @param {Opening & {asBuilt: boolean}} opening
   */
  open(opening) {
    this.#endVisit();
    this.start();
    if (!this.started) return;
    this.#stage = "opening";
    this.#watch();
    this.#post({ type: "open", visit: this.#visit, ...opening });
    for (const change of this.pending) this.#send(change);
  }

  /**
   * Leaves the lesson, and keeps the worker.
   * @param {Error} reason for the changes that are pending
   */
  close(reason) {
    this.#endVisit();
    this.#drop(reason);
    this.#post({ type: "close" });
  }

  /**
   * Gets a head start on a lesson, if Python is there and has nothing else to do.
   * @param {Extract<ToWorker, {type: "import" | "prepare"}>} message
   */
  anticipate(message) {
    if (this.running && !this.#watchdog.running) this.#post(message);
  }

  /**
   * @param {Values} values
   * @param {Hand} [hand]
   * @returns {Promise<Redraw>} settled once the page shows them, or they are refused (a RangeError)
   */
  change(values, hand) {
    /** @type {Change} */
    const change = { id: ++this.#lastId, values, hand, outcome: deferred() };
    if (this.#stage !== "closed") this.#send(change);
    this.pending.push(change);
    if (this.#stage === "live" && this.pending.length === 1) {
      this.#askedAt = performance.now();
      if (this.#slow) this.#listener.progress("working", 0);
    }
    if (!this.#watchdog.running) this.#watch();
    return change.outcome.promise;
  }

  /** @param {string} cause */
  fail(cause, crashed = false) {
    // A change that has brought Python down once would do so again.
    if (crashed && this.#stage !== "opening") this.#drop(new Error(cause));
    if (!this.#last) this.#stillborn++;
    this.#endVisit();
    this.#worker?.terminate();
    [this.#worker, this.#last, this.running] = [undefined, undefined, false];
    this.#listener.failed(cause, crashed);
  }

  #startWorker() {
    const first = takeFirstWorker();
    const worker =
      first?.worker ?? new Worker(addressOf("worker.js", this.#stillborn), { type: "module" });
    /** @param {FromWorker} message */
    const take = (message) => {
      const { signal } = this.#wanted;
      const isWanted = () => !signal.aborted || message.type === "failed";
      this.#inbox = this.#inbox
        .then(() => (worker === this.#worker && isWanted() ? this.#receive(message) : undefined))
        .catch((error) => {
          if (!signal.aborted) this.fail(String(error), this.#stage === "live");
        });
    };
    /** @param {import("./first-worker.js").Heard} event */
    const hear = (event) => {
      if ("data" in event) take(event.data);
      else take({ type: "failed", message: this.#last ? event.message : "worker.js" });
    };
    worker.onmessage = worker.onerror = hear;
    first?.heard.forEach(hear);
    return worker;
  }

  #endVisit() {
    this.#wanted.abort();
    [this.#wanted, this.#inbox, this.#stage] = [new AbortController(), Promise.resolve(), "closed"];
    this.#visit++;
    [this.#askedAt, this.#slow] = [0, false];
    this.#watchdog.stop();
  }

  /** @param {FromWorker} message */
  async #receive(message) {
    if (message.type === "failed") return this.fail(message.message, this.running);
    if (message.type === "opened") this.running = true;
    if ("visit" in message && message.visit !== this.#visit) return;
    const isRepeat = "share" in message && JSON.stringify(message) === JSON.stringify(this.#last);
    // A redraw is large, and only that it came is of interest.
    this.#last = "json" in message ? { ...message, json: "" } : message;
    if (isRepeat || this.#stage === "closed") return;

    if (message.type === "opened") {
      this.#stage = "opened";
    } else if (this.#stage === "live" && "id" in message && message.id === 0) {
      // The values that the lesson went live with: nothing that the reader waits for.
      if (message.type === "drawn") {
        await this.#listener.redrawn(JSON.parse(message.json), this.#wanted.signal);
      }
    } else if (message.type === "refused") {
      for (const change of this.#take((id) => id === message.id)) {
        change.outcome.reject(new RangeError(message.message));
      }
    } else if (message.type === "sketched") {
      await this.#listener.sketched(JSON.parse(message.json), this.#wanted.signal);
      this.#noteWait();
    } else if (message.type === "drawn") {
      await this.#drawn(JSON.parse(message.json), message.id);
    } else if (message.type !== "downloading") {
      this.#listener.progress(message.type, message.share);
    }
    this.#watch();
  }

  /**
   * @param {Redraw} redraw
   * @param {number} upTo the last change that it includes
   */
  async #drawn(redraw, upTo) {
    const { signal } = this.#wanted;
    /** @type {Change[]} */
    let done = [];
    /** @type {unknown} */
    let refusal = redraw.refusal && new RangeError(redraw.refusal);
    this.#watchdog.stop();
    try {
      await this.#listener.drawn(redraw, signal, () => {
        done = this.#take((id) => id <= upTo);
      });
      if (!signal.aborted) this.#stage = "live";
      this.#noteWait();
    } catch (error) {
      refusal = error;
      throw error;
    } finally {
      for (const { outcome } of done) {
        if (refusal) outcome.reject(/** @type {Error} */ (refusal));
        else outcome.resolve(redraw);
      }
    }
  }

  /** The reader has something new to look at. */
  #noteWait() {
    if (this.#askedAt) this.#slow = performance.now() - this.#askedAt > SOON_MS;
    this.#askedAt = 0;
  }

  /** @param {(id: number) => boolean} wanted */
  #take(wanted) {
    const taken = this.pending.filter(({ id }) => wanted(id));
    this.pending = this.pending.filter(({ id }) => !wanted(id));
    return taken;
  }

  /** @param {Error} reason */
  #drop(reason) {
    for (const { outcome } of this.#take(() => true)) outcome.reject(reason);
  }

  /** @param {Change} change */
  #send({ id, values, hand }) {
    // JSON would drop `undefined` unseen. As null it reaches Python, which refuses it by name.
    const json = JSON.stringify(hand ? { ...hand, values } : values, (_, value) => value ?? null);
    this.#post({ type: "change", id, json, byHand: hand !== undefined });
  }

  /** @param {ToWorker} message */
  #post(message) {
    this.#worker?.postMessage(message);
  }

  /** Starts the wait for the worker's next message, if one is owed. */
  #watch() {
    const [last, live] = [this.#last, this.#stage === "live"];
    if (this.#stage === "closed" || (live && this.pending.length === 0)) {
      this.#watchdog.stop();
      return;
    }
    const downloading = last?.type === "downloading" ? Math.ceil(last.ms / 1000) : 0;
    this.#watchdog.start(
      (live ? COMPUTING_S : LOADING_S) + downloading,
      (cause) => this.fail(cause, this.running),
      () => live && this.#listener.progress("working", last?.type === "working" ? last.share : 0),
    );
  }
}
