// The worker that early.js starts, so that Python loads while the page is still being laid out.

/** @typedef {MessageEvent<FromWorker> | ErrorEvent} Heard */

/** early.js and site.js are bundled apart, so they meet here. */
const shelf = /** @type {{firstWorker?: {worker: Worker, heard: Heard[]}}} */ (document);

/**
 * @param {URL} script
 * @param {LessonConfig} lesson
 */
export function startFirstWorker(script, { slug, preload }) {
  /** @type {Heard[]} */
  const heard = [];
  /** @type {Opening} */
  const opening = { slug, query: {}, preload };
  // In its name, because a message would wait until the page has a moment to spare.
  const worker = new Worker(script, { type: "module", name: JSON.stringify(opening) });
  worker.onmessage = worker.onerror = (/** @type {Heard} */ event) => heard.push(event);
  shelf.firstWorker = { worker, heard };
}

/** That worker and what it has said so far. It can be had only once. */
export function takeFirstWorker() {
  const first = shelf.firstWorker;
  delete shelf.firstWorker;
  return first;
}
