// Starts Pyodide from files that are already in memory.
import { unzip } from "./unzip.mjs";

const STDLIB = "/stdlib";

/**
 * @typedef {object} Interpreter
 * @property {typeof import("pyodide").loadPyodide} loadPyodide
 * @property {any} createPyodideModule
 * @property {WebAssembly.Module} module
 * @property {ArrayBuffer} stdlib
 */

/**
 * Pyodide fetches its two big files itself, and hangs if one fails or has the wrong MIME type.
 * So its requests are answered here, and with no `Response`, which would copy 13 MB piece by piece.
 * @param {Interpreter} interpreter
 * @param {string} vendor the address of its folder
 * @param {Record<string, string>} [env]
 */
export async function startPyodide(
  { loadPyodide, createPyodideModule, module, stdlib },
  vendor,
  env,
) {
  const [{ fetch }, { instantiate, instantiateStreaming }] = [self, WebAssembly];
  // Empty, because the module and the library each go in by another way.
  const answer = /** @type {Response} */ ({
    ok: true,
    arrayBuffer: async () => new ArrayBuffer(0),
  });
  // Only those two: other downloads may be going on meanwhile.
  self.fetch = async (request, options) =>
    /(python_stdlib\.zip|\.wasm)$/.test(String(request)) ? answer : fetch(request, options);
  WebAssembly.instantiateStreaming = async (_, imports) => ({
    module,
    instance: await instantiate(module, imports),
  });
  try {
    return await loadPyodide({
      indexURL: vendor,
      createPyodideModule,
      lockFileContents: JSON.stringify({ info: BUILD.pyodide, packages: {} }),
      packageBaseUrl: vendor,
      // From a zip file, Python would read and unmarshal each module twice.
      fsInit: async (FS) => unzip(FS, new Uint8Array(stdlib), STDLIB),
      env: { FIRSTTOKEN_LOCALE: "/site/locale", PYTHONOPTIMIZE: "2", PYTHONPATH: STDLIB, ...env },
    });
  } finally {
    [self.fetch, WebAssembly.instantiateStreaming] = [fetch, instantiateStreaming];
  }
}
