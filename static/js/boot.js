// Starts Pyodide in the worker and opens a lesson in it.
import { downloadAll, downloadNow, gunzip } from "./download.js";

/** Downloading fills this much of the progress bar, and starting Python the rest. */
const DOWNLOAD_SHARE = 0.7;

/**
 * @param {Extract<ToWorker, {type: "open"}>} lesson
 * @param {(share: number) => void} report
 * @returns the Python `Session` of app/worker/session.py
 */
export async function boot({ slug, query, preload }, report) {
  const vendor = new URL(`../${BUILD.vendor}/`, self.location.href).href;
  const names = ["python", "stdlib", "packages", "course", ...preload].map((name) => `${name}.bin`);
  let [downloaded, started] = [0, 0];
  const progress = () => report(DOWNLOAD_SHARE * downloaded + (1 - DOWNLOAD_SHARE) * started);
  const files = downloadAll(names, (share) => {
    downloaded = share;
    progress();
  });
  const unpacked = (/** @type {string} */ name) => files[`${name}.bin`].then(gunzip);

  const [pyodide, packages, course] = await Promise.all([
    startPyodide(vendor, unpacked("python"), unpacked("stdlib")),
    unpacked("packages"),
    unpacked("course"),
    ...Object.values(files),
  ]);
  for (const [extractDir, zip] of Object.entries({ "/packages": packages, "/site": course })) {
    pyodide.unpackArchive(zip, "zip", { extractDir });
    pyodide.pyimport("sys").path.append(extractDir);
  }
  const imports = ["numpy", "bokeh.models", "panel", "app.worker.start"];
  for (const module of imports) {
    started += 1 / (imports.length + 2);
    progress();
    pyodide.pyimport(module);
  }

  /** @type {Record<string, ArrayBuffer>} */
  const assets = {};
  for (const name of preload) assets[name] = await files[`${name}.bin`];
  const fetchAsset = (/** @type {string} */ name) => assets[name] ?? downloadNow(`${name}.bin`);
  return pyodide.pyimport("app.worker.start").start(slug, JSON.stringify(query), fetchAsset);
}

/**
 * Pyodide fetches its two big files itself, and hangs if one fails or has the wrong MIME type.
 * So they are downloaded first, and its requests are answered from memory.
 * @param {string} vendor
 * @param {Promise<ArrayBuffer>} wasm
 * @param {Promise<ArrayBuffer>} stdlib
 */
async function startPyodide(vendor, wasm, stdlib) {
  const [loader, runtime, wasmBytes, stdlibBytes] = await Promise.all([
    /** @type {Promise<typeof import("pyodide")>} */ (import(`${vendor}pyodide.js`)),
    import(`${vendor}pyodide.asm.js`),
    wasm,
    stdlib,
  ]);
  const realFetch = self.fetch;
  self.fetch = async (request) =>
    String(request).endsWith(".wasm")
      ? new Response(wasmBytes, { headers: { "Content-Type": "application/wasm" } })
      : new Response(stdlibBytes);
  try {
    return await loader.loadPyodide({
      indexURL: vendor,
      createPyodideModule: runtime.default,
      lockFileContents: JSON.stringify({ info: BUILD.pyodide, packages: {} }),
      packageBaseUrl: vendor,
      env: { FIRSTTOKEN_LOCALE: "/site/locale", PYTHONOPTIMIZE: "2" },
    });
  } finally {
    self.fetch = realFetch;
  }
}
