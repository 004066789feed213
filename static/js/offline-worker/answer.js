// Answers a request from the network or from the saved copy.
import { listingsOf, readFile, readHoldings, root } from "./store.js";

/** How long the network may take over something that is saved. */
const PATIENCE_MS = 3_000;

/**
 * @param {Request} request
 * @param {() => void} onPage told when one of the site's pages is asked for, by any means
 * @returns {Promise<Response>}
 */
export async function answer(request, onPage) {
  const url = new URL(request.url);
  const holdings = await readHoldings().catch(() => undefined);
  if (!holdings) return fetch(request);
  const path = pathOf(url);

  // A hashed address means the same in every build, so any build that has it will do.
  const fixed = listingsOf(holdings).find(({ files }) => files[path]?.fixed);
  if (fixed) return (await readFile(fixed.files[path])) ?? fetch(request);

  // Everything else comes from one whole build, or from the network.
  const files = holdings.saved?.files ?? {};
  const name = [path, `${path}/index.html`].find((each) => Object.hasOwn(files, each));
  if (!name) return fetch(request).catch(() => notSaved(request, holdings));
  if (name.endsWith(".html")) onPage();
  const copy = await readFile(files[name]);
  if (!copy) return fetch(request).catch(() => notSaved(request, holdings));
  // Without its slash, a page's relative links would start from the wrong folder.
  const slashed = `${url.origin}${url.pathname}/${url.search}`;
  return (await published(request)) ?? (name === path ? copy : Response.redirect(slashed));
}

/** @param {URL} url */
function pathOf(url) {
  const path = url.pathname.slice(new URL(root).pathname.length).replace(/(^|\/)$/, "$1index.html");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/**
 * The host's answer, past the browser's cache, unless it fails or does not all come in time.
 * @param {Request} request
 */
async function published(request) {
  const line = new AbortController();
  const watchdog = setTimeout(() => line.abort(), PATIENCE_MS);
  try {
    const response = await fetch(request, { cache: "no-cache", signal: line.signal });
    if (response.status >= 500 || [408, 429].includes(response.status)) return undefined;
    await response.clone().arrayBuffer();
    return response;
  } catch {
    return undefined;
  } finally {
    clearTimeout(watchdog);
  }
}

/**
 * Sends a reader to the home page, which says what happened and lists the lessons.
 * @param {Request} request
 * @param {Holdings} holdings
 */
async function notSaved(request, { saved }) {
  const home = saved && (await readFile(saved.files["index.html"]));
  if (!home || request.destination !== "document") return Response.error();
  const query = new URLSearchParams({ unsaved: request.url.slice(root.length) });
  return Response.redirect(`${root}index.html?${query}#offline`);
}
