// Runs before the first paint, so that nothing wrong is ever shown: not the other theme, not the
// prose of an embed or a hidden control, and not default numbers for a link that asks for others.
// It also starts the downloads that take longest.

import { setFlags } from "./address/flags.js";
import { opensAtTop } from "./address/options.js";
import { restrict } from "./address/restrict.js";
import { html, readJson } from "./base/dom.js";
import { savesData } from "./base/sparing.js";
import { startFirstWorker } from "./lesson/first-worker.js";

setFlags();

// BokehJS is most of the wait for a chart. An embed leaves it until it is about to be seen, and
// so does a browser that saves data.
const script = /** @type {HTMLScriptElement} */ (document.currentScript);
if ("hasCharts" in script.dataset && html.dataset.embed !== "framed" && !savesData()) {
  const href = new URL(`../${BUILD.vendor}/bokeh.min.js`, script.src).href;
  const preload = { rel: "preload", as: "script", href };
  document.head.append(Object.assign(document.createElement("link"), preload));
}

// A page that opens at a figure leaves the line to that figure's own downloads at first.
const lesson = readJson("lesson-config");
if (lesson && opensAtTop() && !html.dataset.barred && !savesData()) {
  try {
    startFirstWorker(new URL("worker.js", script.src), lesson);
  } catch {
    // site.js tries again, and tells the reader.
  }
}

if (lesson) {
  const parsing = new MutationObserver(restrict);
  parsing.observe(html, { childList: true, subtree: true });
  document.addEventListener(
    "readystatechange",
    () => {
      parsing.disconnect();
      restrict();
    },
    { once: true },
  );
}
