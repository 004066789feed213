// One SCORM 1.2 session with the LMS that launched this page.

/** @typedef {Record<string, (...args: string[]) => unknown>} Api */

export class Session {
  /** @type {Api | undefined} Set from a good LMSInitialize until LMSFinish. */
  #api;
  #began = performance.now();
  /** @type {"missing" | "refused" | "review" | "browse" | undefined} Why nothing is recorded. */
  obstacle;

  constructor() {
    this.#api = findApi();
    if (!this.#api) {
      this.obstacle = "missing";
    } else if (this.#call("LMSInitialize", "") !== "true") {
      this.#api = undefined;
      this.obstacle = "refused";
    } else {
      const mode = this.get("cmi.core.lesson_mode");
      if (mode === "review" || mode === "browse") this.obstacle = mode;
      else if (this.get("cmi.core.credit") === "no-credit") this.obstacle = "browse";
    }
  }

  /**
   * Empty where the LMS has no such element.
   * @param {string} name
   */
  get(name) {
    return this.#call("LMSGetValue", name);
  }

  /**
   * Undefined where the LMS has no number there.
   * @param {string} name
   */
  number(name) {
    const value = Number.parseFloat(this.get(name));
    return Number.isFinite(value) ? value : undefined;
  }

  /**
   * Sets and commits. True if the LMS took it all; one refused value does not hold back the rest.
   * @param {Record<string, string>} values
   */
  save(values) {
    const taken = Object.entries({
      ...values,
      "cmi.core.session_time": timespan(performance.now() - this.#began),
      // Always, even when complete: otherwise some LMSs drop the marks at the next launch.
      "cmi.core.exit": "suspend",
    }).map(([name, value]) => this.#call("LMSSetValue", name, value));
    return [...taken, this.#call("LMSCommit", "")].every((answer) => answer === "true");
  }

  /**
   * One answer, for the teacher's report. An LMS need not keep these, so a refusal is no fault.
   * @param {Record<string, string>} fields
   */
  addInteraction(fields) {
    const count = this.number("cmi.interactions._count");
    if (count === undefined) return;
    for (const [name, value] of Object.entries(fields)) {
      this.#call("LMSSetValue", `cmi.interactions.${count}.${name}`, value);
    }
  }

  finish() {
    this.#call("LMSFinish", "");
    this.#api = undefined;
  }

  /**
   * The answer as text, since some LMSs give booleans. Empty if the LMS throws or has gone.
   * @param {string} method
   * @param {...string} args
   */
  #call(method, ...args) {
    try {
      return String(this.#api?.[method](...args) ?? "");
    } catch {
      return "";
    }
  }
}

/** The nearest `API` among this window's parents, or else those of the window that opened them. */
function findApi() {
  for (const start of [window, window.opener, window.top?.opener]) {
    for (let at = start; at; at = at.parent === at ? null : at.parent) {
      try {
        if (at.API?.LMSInitialize) return /** @type {Api} */ (at.API);
      } catch {
        // Another origin's window. One further up may be ours.
      }
    }
  }
}

/**
 * As HHHH:MM:SS.
 * @param {number} ms
 */
function timespan(ms) {
  const hours = Math.min(Math.floor(ms / 3_600_000), 9999);
  return String(hours).padStart(4, "0") + new Date(ms).toISOString().slice(13, 19);
}
