// One lesson in the worker: passes changes to Python, and redraws whenever there is news to show.

/** Freeing a lesson takes a moment, which the next one should not have to wait for. */
const FREE_AFTER_MS = 1000;
/** A lesson that is not shown yet waits until the one that is has been still for this long. */
const GIVE_WAY_MS = 1000;
/** A drawing that the page has already waits this long, in case the reader is only passing by. */
const PASSING_MS = 300;
/** It waits this long if the reader has followed a link, in case they stay after all. */
const LEAVING_MS = 5000;
/** After a sketch, long work waits this long in case the reader is in the middle of a drag. */
const AFTER_SKETCH_MS = 80;
/** Work on the lesson that is shown goes on for this long between pauses, which take time too. */
const STINT_MS = 25;

let lastBusy = 0;

export class Visit {
  #key;
  #opening;
  /** @type {any} The `Session` of app/worker/session.py. */
  #session;
  /** @type {Extract<ToWorker, {type: "change"}>[]} Not yet passed on. */
  #changes = [];
  /** The last change accepted, and the last one drawn. */
  #wanted = 0;
  #drawn = -1;
  /** The last change that must be drawn before any later one is taken. */
  #owed = 0;
  #drawing = false;
  #shown = false;
  #closed = false;
  #asBuilt = false;
  /** Work on this change waits until then. */
  #resting = { id: 0, until: 0 };
  /** @type {VisitNews[]} */
  #held = [];
  /** @type {(news: VisitNews) => void} */
  #tell = (news) => this.#held.push(news);
  /** @type {(error: unknown) => void} Of no matter until the lesson is shown: it is opened again. */
  #fail = () => this.close();

  /**
   * Opens and draws a lesson. The news is held until `show`.
   * @param {Opening} opening
   * @param {(opening: Opening) => Promise<unknown>} openSession
   */
  constructor(opening, openSession) {
    this.slug = opening.slug;
    this.#key = keyOf(opening);
    this.#opening = this.#guarded(async () => {
      this.#session = await openSession(opening);
      this.#tell({ type: "opened" });
      this.#confirmBuilt();
      this.#catchUp();
    });
  }

  /** @param {Opening} opening */
  isOf(opening) {
    return !this.#closed && this.#key === keyOf(opening);
  }

  /**
   * @param {(news: VisitNews) => void} tell
   * @param {(error: unknown) => void} fail
   * @param {boolean} asBuilt whether the page has the build's drawing of these values
   */
  show(tell, fail, asBuilt) {
    [this.#tell, this.#fail, this.#asBuilt] = [tell, fail, asBuilt];
    this.#shown = true;
    if (!this.#session) return;
    tell({ type: "opened" });
    this.#confirmBuilt();
    for (const news of this.#held.splice(0)) if (news.type === "drawn") tell(news);
  }

  /** @param {Extract<ToWorker, {type: "change"}>} change */
  change(change) {
    this.#changes.push(change);
    if (this.#session) this.#catchUp();
  }

  /** The reader is leaving, so a drawing that the page has already is not worth making. */
  giveWay() {
    if (this.#asBuilt && this.#wanted === 0) this.#rest(LEAVING_MS);
  }

  async close() {
    if (this.#closed) return;
    this.#closed = true;
    await this.#opening;
    setTimeout(() => {
      this.#session?.close();
      this.#session?.destroy();
    }, FREE_AFTER_MS);
  }

  /** Makes the lesson live at once. Its own drawing follows, which readies it for a change. */
  #confirmBuilt() {
    if (!this.#asBuilt || this.#changes.length > 0) return;
    this.#tell({ type: "drawn", id: 0, json: this.#session.as_built() });
    this.#rest(PASSING_MS);
  }

  /** @param {() => Promise<void>} work */
  #guarded(work) {
    return work().catch((error) => this.#closed || this.#fail(error));
  }

  #catchUp() {
    if (this.#closed) return;
    this.#guarded(async () => {
      this.#passOn();
      if (this.#drawing) return;
      this.#drawing = true;
      while (this.#drawn !== this.#wanted && !this.#closed) {
        await this.#draw();
        this.#passOn();
      }
      this.#drawing = false;
    });
  }

  /** A drag needs only its last value drawn, but a script is owed the numbers for each of its own. */
  #passOn() {
    while (!this.#closed && this.#owed <= Math.max(this.#drawn, 0)) {
      const change = this.#changes.shift();
      if (!change) return;
      const { id, json, byHand } = change;
      const refusal = byHand ? this.#session.move(json) : this.#session.change(json);
      if (refusal) this.#tell({ type: "refused", id, message: refusal });
      else this.#wanted = id;
      if (!refusal && !byHand) this.#owed = id;
    }
  }

  /** Draws the latest values, unless newer ones come first. */
  async #draw() {
    await this.#pause();
    if (this.#closed) return;
    const id = this.#wanted;
    const steps = this.#session.redraw();
    // A browser holds each of a series of timers back for 4 ms, so one is set as its stint begins.
    let [pausedAt, turn] = [performance.now(), nextTurn()];
    while (id === this.#wanted && this.#drawn !== id && !this.#closed) {
      const { value } = steps.next();
      if (typeof value === "string" && value.startsWith('{"sketched"')) {
        this.#tell({ type: "sketched", json: value });
        this.#rest(AFTER_SKETCH_MS);
        await this.#pause();
        [pausedAt, turn] = [performance.now(), nextTurn()];
      } else if (typeof value === "string") {
        this.#tell({ type: "drawn", id, json: value });
        this.#drawn = id;
      } else if (!this.#shown || performance.now() - pausedAt > STINT_MS) {
        if (value !== undefined) this.#tell({ type: "working", id, share: value });
        await this.#pause(turn);
        [pausedAt, turn] = [performance.now(), nextTurn()];
      }
      if (this.#shown) lastBusy = performance.now();
    }
    steps.destroy();
    if (!this.#closed) this.#session.tidy();
  }

  /** Lets waiting messages in, so that a newer change replaces the one in hand. */
  async #pause(turn = nextTurn()) {
    if (this.#shown) lastBusy = performance.now();
    await turn;
    while (!this.#closed && performance.now() < this.#dueAt()) await nextTurn();
  }

  #dueAt() {
    if (!this.#shown) return lastBusy + GIVE_WAY_MS;
    return this.#wanted === this.#resting.id ? this.#resting.until : 0;
  }

  /** @param {number} ms a newer change ends it */
  #rest(ms) {
    const until = Math.max(this.#shown ? this.#dueAt() : 0, performance.now() + ms);
    this.#resting = { id: this.#wanted, until };
  }
}

function nextTurn() {
  return new Promise((resolve) => setTimeout(resolve));
}

/** @param {Opening} opening */
function keyOf({ slug, query }) {
  return JSON.stringify([slug, query]);
}
