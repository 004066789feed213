// The baseline's start-up, in place of static/js/boot.js: stock Pyodide, and whole wheels unpacked.

/** @param {string} name */
async function download(name) {
  return (await fetch(new URL(`../plain/${name}`, self.location.href))).arrayBuffer();
}

/** @param {{preload: string[]}} lesson */
export async function boot({ preload }) {
  const indexURL = new URL("../plain/", self.location.href).href;
  /** @type {string[]} */
  const wheels = await (await fetch(`${indexURL}wheels.json`)).json();
  const archives = [...wheels, "course.zip"].map((name) => ({ name, bytes: download(name) }));
  const assets = preload.map(async (name) => [name, await download(`${name}.bin`)]);

  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL });
  for (const { name, bytes } of archives) {
    const extractDir = name.endsWith(".whl") ? "/packages" : "/site";
    pyodide.unpackArchive(await bytes, "zip", { extractDir });
  }
  pyodide.pyimport("sys").path.extend(["/packages", "/site"]);
  const loaded = Object.fromEntries(await Promise.all(assets));
  return { pyodide, fetchAsset: (/** @type {string} */ name) => loaded[name] };
}
