// Starts Pyodide in the worker, with everything but a lesson loaded.
import { download, downloadNow, sizeOf } from "./download.js";
import { startPyodide } from "./interpreter.js";
import { install } from "./unzip.mjs";

/** Downloading fills this much of the progress bar, and starting Python the rest. */
const DOWNLOAD_SHARE = 0.7;

/**
 * @param {string} slug the first lesson, whose files download alongside Python
 * @param {string[]} preload its assets
 * @param {(share: number) => void} report
 * @returns a function that opens a lesson, as the Python `Session` of app/worker/session.py
 */
export async function boot(slug, preload, report) {
  const needsOf = (/** @type {string} */ lesson) => Object.keys(NEEDS[lesson] ?? {});
  const names = ["python", "stdlib", "packages", "course", ...needsOf(slug), ...preload];
  const total = names.reduce((sum, name) => sum + sizeOf(`${name}.bin`), 0);
  /** @type {Record<string, number>} */
  const received = {};
  let started = 0;
  function progress() {
    const downloaded = Object.values(received).reduce((sum, bytes) => sum + bytes, 0) / total;
    if (started < 1) report(DOWNLOAD_SHARE * downloaded + (1 - DOWNLOAD_SHARE) * started);
  }
  const get = (/** @type {string} */ name) =>
    download(`${name}.bin`, (bytes) => {
      received[name] = bytes;
      progress();
    });

  /** @type {Map<string, ArrayBuffer>} Unpacked, and not yet read by Python. */
  const waiting = new Map();
  const read = new Set();
  /** @type {Map<string, Promise<unknown>>} */
  const asked = new Map();
  /** @param {string[]} assets each is downloaded once, unless that fails */
  function getAssets(assets) {
    const unread = assets.filter((name) => !read.has(name));
    for (const name of unread.filter((name) => !asked.has(name))) {
      const arrival = get(name).then((content) => read.has(name) || waiting.set(name, content));
      arrival.catch(() => asked.delete(name));
      asked.set(name, arrival);
    }
    return Promise.all(unread.map((name) => asked.get(name)));
  }

  // The interpreter's files have the line first, so that it starts while the rest are on their way.
  const [wasm, stdlib] = [get("python"), get("stdlib")];
  const rest = Promise.race([wasm, stdlib]).then(() =>
    Promise.all([get("packages"), get("course"), getAssets([...needsOf(slug), ...preload])]),
  );
  const [pyodide, [packages, course]] = await Promise.all([startPython(wasm, stdlib), rest]);
  install(pyodide, new Uint8Array(packages), "/packages");
  install(pyodide, new Uint8Array(course), "/site");
  started = 0.3;
  progress();
  pyodide.pyimport("gc").disable(); // imports make no garbage to speak of; `start` turns it on again
  pyodide.pyimport("app.worker.dataclass_code").reuse();
  const { start } = pyodide.pyimport("app.worker.start");
  started = 0.7;
  progress();
  started = 1;

  /** @param {string} name */
  function fetchAsset(name) {
    const content = waiting.get(name) ?? downloadNow(`${name}.bin`);
    waiting.delete(name);
    read.add(name);
    return content;
  }
  return async (/** @type {Opening} */ lesson) => {
    await getAssets([...needsOf(lesson.slug), ...lesson.preload]);
    for (const name of needsOf(lesson.slug).filter((name) => !read.has(name))) {
      install(pyodide, new Uint8Array(fetchAsset(name)), NEEDS[lesson.slug][name]);
    }
    return start(lesson.slug, JSON.stringify(lesson.query), fetchAsset);
  };
}

/**
 * @param {Promise<ArrayBuffer>} wasm
 * @param {Promise<ArrayBuffer>} library
 */
async function startPython(wasm, library) {
  const vendor = new URL(`../${BUILD.vendor}/`, self.location.href).href;
  const [{ loadPyodide }, runtime, module, stdlib] = await Promise.all([
    import(`${vendor}pyodide.js`),
    import(`${vendor}pyodide.asm.js`),
    wasm.then((bytes) => WebAssembly.compile(bytes)),
    library,
  ]);
  return startPyodide(
    { loadPyodide, createPyodideModule: runtime.default, module, stdlib },
    vendor,
  );
}
