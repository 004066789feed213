// The service worker. It knows no build: offline.json tells it which one is published.
import { answer } from "./answer.js";
import { remove, report, save, update } from "./saving.js";
import { root, worker } from "./store.js";

/** Browsers end a worker whose event lasts five minutes. Later events keep a long save going. */
const LONGEST_EVENT_MS = 240_000;

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(root)) return;
  event.respondWith(answer(request, () => stayFor(event, update())));
});

worker.addEventListener("message", (event) => {
  /** @type {OfflineOrder} */
  const order = event.data;
  if (order === "save") stayFor(event, save());
  const obeyed = order === "remove" ? remove() : Promise.resolve();
  const reply = async () => event.ports[0]?.postMessage(await report());
  event.waitUntil(obeyed.then(reply, reply));
});

/**
 * @param {ExtendableEvent} event
 * @param {Promise<void>} work
 */
function stayFor(event, work) {
  event.waitUntil(Promise.race([work, new Promise((done) => setTimeout(done, LONGEST_EVENT_MS))]));
}
