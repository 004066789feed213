// The saved files, kept by their hashes, so that two builds share whatever did not change.

export const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
export const root = worker.registration.scope;

/** Other sites on the origin, and other copies of this one, have caches of their own. */
const cacheName = `firsttoken:offline:1:${new URL(root).pathname}`;
const HOLDINGS = `${root}?holdings`;

/** @param {ListedFile} file */
function keyOf(file) {
  return `${root}?sha256=${file.sha256}`;
}

/** @returns {Promise<Holdings>} */
export async function readHoldings() {
  const stored = await caches.match(HOLDINGS, { cacheName });
  return (await stored?.json().catch(() => null)) ?? { earlier: [] };
}

/**
 * Records which builds are held, and deletes the files that none of them needs.
 * @param {Holdings} holdings
 */
export async function writeHoldings(holdings) {
  const cache = await caches.open(cacheName);
  await cache.put(HOLDINGS, new Response(JSON.stringify(holdings)));
  const files = listingsOf(holdings).flatMap((listing) => Object.values(listing.files));
  const needed = new Set([HOLDINGS, ...files.map(keyOf)]);
  for (const key of await cache.keys()) if (!needed.has(key.url)) await cache.delete(key);
}

/** @param {Holdings} holdings */
export function listingsOf({ saved, coming, earlier }) {
  return [saved, coming, ...earlier.map(({ listing }) => listing)].filter((each) => !!each);
}

/** @param {ListedFile} file */
export function readFile(file) {
  return caches.match(keyOf(file), { cacheName }).catch(() => undefined);
}

/**
 * @param {ListedFile} file
 * @param {Response} response
 */
export async function writeFile(file, response) {
  await (await caches.open(cacheName)).put(keyOf(file), response);
}

/**
 * The files of a build that are not held, with their paths.
 * @param {Listing} listing
 */
export async function lacking(listing) {
  const keys = await (await caches.open(cacheName)).keys();
  const held = new Set(keys.map((key) => key.url));
  return Object.entries(listing.files).filter(([, file]) => !held.has(keyOf(file)));
}

export function removeAll() {
  return caches.delete(cacheName);
}
