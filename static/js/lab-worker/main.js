// A lab's worker. It has no origin, so the page hands it every file. It runs the reader's code once.
import { startPyodide } from "../worker/interpreter.js";
import { install } from "../worker/unzip.mjs";

const MOST_MEMORY_BYTES = 256 * 2 ** 20;
const WASM_PAGE_BYTES = 2 ** 16;
const MOST_WRITTEN_BYTES = 32 * 2 ** 20;
/** Python asks whether to stop far more often than the clock need be read. */
const ASKS_PER_LOOK = 16;
const SIGINT = 2;

// In WebKit each line of a stack holds this script's whole address, and Pyodide never ends parsing it.
Error.stackTraceLimit = 0;

/** @param {MessageEvent<LabStart>} event */
self.onmessage = ({ data }) =>
  reporting(async () => {
    const [module, { stdlib, vendor }] = [await compile(data.wasm), data];
    const env = { PYTHONHASHSEED: "0" };
    const pyodide = await startPyodide({ ...PYODIDE, module, stdlib }, vendor, env);
    for (const [folder, zip] of data.archives) install(pyodide, new Uint8Array(zip), folder);
    pyodide.pyimport("gc").disable(); // until `start` has done its imports
    const run = pyodide.pyimport("app.worker.lab").start(data.id);
    limitMemory(pyodide);
    /** @param {MessageEvent<LabRun>} event */
    self.onmessage = ({ data: { source, seed, seconds } }) =>
      reporting(async () => {
        interruptAfter(pyodide, seconds);
        return run(source, seed);
      });
    return "";
  });

/** @param {() => Promise<string>} work */
function reporting(work) {
  work().then(
    (json) => self.postMessage({ json }),
    (error) => self.postMessage({ failure: String(error).trim().split("\n").at(-1) }),
  );
}

/**
 * Not from the bytes themselves, or Firefox would put this script's whole address into each line of a stack.
 * @param {ArrayBuffer} wasm
 */
function compile(wasm) {
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(wasm, { headers }));
}

/**
 * Python raises MemoryError when its heap may not grow. Its files are in memory too.
 * @param {import("pyodide").PyodideAPI} pyodide
 */
function limitMemory({ FS, ERRNO_CODES }) {
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    const wanted = this.buffer.byteLength + pages * WASM_PAGE_BYTES;
    if (wanted > MOST_MEMORY_BYTES) throw new RangeError("out of memory");
    return grow.call(this, pages);
  };
  const { write } = FS;
  let written = 0;
  /** @param {[unknown, unknown, number, length: number]} given */
  FS.write = (...given) => {
    written += given[3];
    if (written > MOST_WRITTEN_BYTES) throw new FS.ErrnoError(ERRNO_CODES.ENOSPC);
    return write(...given);
  };
}

/**
 * Raises KeyboardInterrupt, so that the reader learns which line was running. A static host
 * cannot allow a buffer that is shared with the page, so this stand-in watches the clock.
 * @param {import("pyodide").PyodideAPI} pyodide
 * @param {number} seconds
 */
function interruptAfter(pyodide, seconds) {
  const began = performance.now();
  let [deadline, asks] = [began + 1000 * seconds, 0];
  const signal = {
    get 0() {
      if (++asks % ASKS_PER_LOOK || performance.now() < deadline) return 0;
      deadline = began + 2000 * seconds; // from then on without pause, if the worker still lives
      return SIGINT;
    },
    set 0(_) {},
  };
  pyodide.setInterruptBuffer(/** @type {any} */ (signal));
}
