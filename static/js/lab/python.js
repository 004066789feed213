// Gives each run a Python of its own, which has never run a reader's code and never will again.
//
// Its worker starts from a data: URL. So it has no origin, and with that no storage, no saved
// course and no other worker; and the page's policy binds it, so it reaches no other site.
import { deferred } from "../base/deferred.js";
import { addressOf, assets } from "../base/vendor.js";
import { Watchdog } from "../base/watchdog.js";
import { download, sizeOf } from "../worker/download.js";

const SLOWEST_START_S = 90;
const SLOWEST_SCRIPT_MS = 180_000;
/** A run may take this long, or more on a device that was slow to start Python. */
const RUN_S = { least: 10, most: 30, perStart: 4 };
/** Code can swallow the interruption, or be stuck where Python does not look for one. */
const GRACE = 1.3;

/** Why a run gave no result. `kind` names the page's notice. */
export class NoResult extends Error {
  /** @param {"stopped" | "timeout" | "crashed" | "failed"} kind */
  constructor(kind, cause = "") {
    super(cause);
    this.kind = kind;
  }
}

class Interpreter {
  #worker;
  #watchdog = new Watchdog();
  /** @type {ReturnType<typeof deferred<string>>} */
  #answer = deferred();
  /** @type {"failed" | "crashed"} What a fault means at this stage. */
  #fault = "failed";
  #startS = 0;

  /** @param {LabStart & {address: string}} files */
  constructor({ address, ...start }) {
    this.#worker = new Worker(address, { type: "module" });
    this.#worker.onmessage = ({ data }) => {
      this.#watchdog.stop();
      if (typeof data?.json === "string") this.#answer.resolve(data.json);
      else
        this.end(new NoResult(this.#fault, typeof data?.failure === "string" ? data.failure : ""));
    };
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.end(new NoResult(this.#fault, event.message));
    };
    const began = performance.now();
    this.#worker.postMessage(start);
    this.#watchdog.start(SLOWEST_START_S, (cause) => this.end(new NoResult("failed", cause)));
    /** @type {Promise<Interpreter>} */
    this.ready = this.#answer.promise.then(() => {
      this.#startS = (performance.now() - began) / 1000;
      return this;
    });
  }

  /**
   * @param {string} source
   * @param {number} seed
   */
  run(source, seed) {
    const seconds = Math.min(RUN_S.most, Math.max(RUN_S.least, RUN_S.perStart * this.#startS));
    [this.#answer, this.#fault] = [deferred(), "crashed"];
    this.#watchdog.start(GRACE * seconds, () => this.end(new NoResult("timeout")));
    this.#worker.postMessage({ source, seed, seconds });
    return this.#answer.promise;
  }

  /** @param {NoResult} why */
  end(why) {
    this.#watchdog.stop();
    this.#worker.terminate();
    this.#answer.reject(why);
  }
}

export class Python {
  #id;
  #report;
  /** @type {ReturnType<typeof fetchFiles> | undefined} */
  #files;
  /** @type {Promise<Interpreter> | undefined} */
  #next;
  #failures = 0;

  /**
   * @param {string} id the lab's
   * @param {(share: number) => void} report how much has been downloaded
   */
  constructor(id, report) {
    this.#id = id;
    this.#report = report;
  }

  /** Starts the next run's interpreter, unless it is on its way. A failure is tried again. */
  prepare() {
    if (this.#next) return this.#next;
    this.#files ??= fetchFiles(this.#id, this.#failures, this.#report);
    this.#next = this.#files.then((files) => new Interpreter(files).ready);
    this.#next.catch(() => {
      this.#failures++;
      this.#files = this.#next = undefined;
    });
    return this.#next;
  }

  /**
   * @param {string} source
   * @param {number} seed
   * @param {AbortSignal} stop
   * @param {() => void} onStart called when the waiting is over, and the code begins
   * @returns {Promise<string>} JSON, which the reader's code may have written
   */
  async run(source, seed, stop, onStart) {
    /** @type {ReturnType<typeof deferred<never>>} */
    const stopped = deferred();
    stop.onabort = () => stopped.reject(new NoResult("stopped"));
    const ready = this.prepare().catch((error) => {
      throw new NoResult("failed", error.message);
    });
    const interpreter = await Promise.race([ready, stopped.promise]);
    this.#next = undefined;
    onStart();
    try {
      return await Promise.race([interpreter.run(source, seed), stopped.promise]);
    } finally {
      interpreter.end(new NoResult("stopped"));
      this.prepare();
    }
  }
}

/**
 * @param {string} id
 * @param {number} failures
 * @param {(share: number) => void} report
 * @returns {Promise<LabStart & {address: string}>}
 */
async function fetchFiles(id, failures, report) {
  const names = ["python", "lab-stdlib", "lab-packages", "course", "labs"];
  const total = names.reduce((sum, name) => sum + sizeOf(`${name}.bin`), 0);
  const received = names.map(() => 0);
  const unpacked = names.map((name, place) => {
    const count = (/** @type {number} */ bytes) => {
      received[place] = bytes;
      report(received.reduce((sum, each) => sum + each) / total);
    };
    return download(`${name}.bin`, count, assets.href);
  });
  const vendor = `../${BUILD.vendor}/`;
  const scripts = ["lab-worker.js", `${vendor}pyodide.js`, `${vendor}pyodide.asm.js`].map(
    async (path) => {
      const signal = AbortSignal.timeout(SLOWEST_SCRIPT_MS);
      const response = await fetch(addressOf(path, failures), { cache: "force-cache", signal });
      if (!response.ok) throw new Error(`${path.split("/").at(-1)}: HTTP ${response.status}`);
      return response.text();
    },
  );
  const [[wasm, stdlib, packages, ...own], [script, loader, runtime]] = await Promise.all([
    Promise.all(unpacked),
    Promise.all(scripts),
  ]);
  /** @type {LabStart["archives"]} */
  const archives = [["/packages", packages]];
  for (const zip of own) archives.push(["/site", zip]);
  const address = workerAddress(script, loader, runtime);
  return { id, address, wasm, stdlib, archives, vendor: addressOf(vendor) };
}

/**
 * The worker's script and Pyodide's two modules as one, because in WebKit a worker with no origin
 * can import nothing that the page's policy allows. Chromium takes an address of up to 2 MiB.
 * @param {string} script
 * @param {string} loader
 * @param {string} runtime
 */
function workerAddress(script, loader, runtime) {
  const whole = [
    "const PYODIDE = {};",
    `(() => {${loader.replace(/export\{(\w+) as loadPyodide.*/s, "PYODIDE.loadPyodide = $1")}})();`,
    runtime.replace("export default", ";PYODIDE.createPyodideModule ="),
    script,
    "//# sourceURL=lab-worker.js", // or each line of a stack trace would hold the whole address
  ].join("\n");
  return `data:text/javascript;charset=utf-8,${whole.replace(/[%#?]|[^ -~]+/g, encodeURIComponent)}`;
}
