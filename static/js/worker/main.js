// The worker: starts Python once, and opens in it each lesson that the reader goes to.
import { boot } from "./boot.js";
import { Visit } from "./visit.js";

/** @type {ReturnType<typeof boot> | undefined} */
let booting;
/** @type {Visit | undefined} The lesson on the page. */
let current;
/** @type {Visit | undefined} The lesson that the reader is likely to want next. */
let ahead;

/** @param {FromWorker} message */
function post(message) {
  self.postMessage(message);
}

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  const lines = String(error instanceof Error ? error.message : error)
    .trim()
    .split("\n");
  post({ type: "failed", message: lines[lines.length - 1] });
}

/** @param {Opening} opening */
async function openSession({ slug, query, preload }) {
  if (!booting) {
    booting = boot(slug, preload, (share) => post({ type: "loading", share }));
    booting.catch(fail); // even if the reader has left, so that the next lesson starts afresh
  }
  return (await booting)({ slug, query, preload });
}

/** @param {MessageEvent<ToWorker>} event */
self.onmessage = ({ data }) => {
  if (data.type === "change") {
    current?.change(data);
  } else if (data.type === "import") {
    current?.giveWay();
    if (ahead?.slug === data.slug) return;
    new Visit({ slug: data.slug, query: {}, preload: [] }, openSession).close();
  } else if (data.type === "prepare") {
    if (ahead?.isOf(data)) return;
    ahead?.close();
    ahead = new Visit(data, openSession);
  } else if (data.type === "close") {
    current?.close();
    current = undefined;
  } else {
    current?.close();
    if (!ahead?.isOf(data)) ahead?.close();
    current = ahead?.isOf(data) ? ahead : new Visit(data, openSession);
    ahead = undefined;
    current.show((news) => post({ ...news, visit: data.visit }), fail, data.asBuilt);
  }
};

// While Python waits for a download the worker can say nothing, so the page is warned first.
self.XMLHttpRequest = class extends XMLHttpRequest {
  /** @param {Parameters<XMLHttpRequest["send"]>} body */
  send(...body) {
    post({ type: "downloading", ms: this.timeout });
    super.send(...body);
  }
};

// See lesson/first-worker.js.
if (self.name) ahead = new Visit(JSON.parse(self.name), openSession);
