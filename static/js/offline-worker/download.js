// Downloads for the saved copy. A file counts only if it is the one that the listing describes.
import { root } from "./store.js";

/** With no bytes for this long, a download has stalled. */
const STALLED_MS = 30_000;

export class Problem extends Error {
  /**
   * @param {OfflineProblem} kind
   * @param {string} cause
   */
  constructor(kind, cause) {
    super(cause);
    this.kind = kind;
  }
}

/**
 * The listing of the build that is published now.
 * @param {AbortSignal} signal
 * @returns {Promise<Listing>}
 */
export async function downloadListing(signal) {
  const { body } = await download("offline.json", "no-cache", signal, () => {});
  const listing = await new Response(body).json().catch(() => null);
  if (listing?.format !== 1 || !listing.files?.["index.html"]) {
    throw new Problem("damaged", "offline.json");
  }
  return listing;
}

/**
 * Tries the browser's own cache first, which has Python already if a lesson has been opened.
 * @param {string} path
 * @param {ListedFile} file
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} report
 */
export function downloadFile(path, file, signal, report) {
  /** @param {RequestCache} cache */
  async function attempt(cache) {
    const { body, headers } = await download(path, cache, signal, report);
    if (!(await isListed(body, file))) throw new Problem("damaged", path);
    for (const name of ["Content-Encoding", "Content-Length", "Vary"]) headers.delete(name);
    // Made afresh, because a browser will not open a page from a response that was redirected.
    return new Response(body, { headers });
  }
  return attempt("default").catch((problem) =>
    problem.kind === "network" ? Promise.reject(problem) : attempt("reload"),
  );
}

/**
 * @param {string} path
 * @param {RequestCache} cache
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} report
 */
async function download(path, cache, signal, report) {
  const line = new AbortController();
  const hangUp = () => line.abort();
  let watchdog = setTimeout(hangUp, STALLED_MS);
  signal.addEventListener("abort", hangUp);
  try {
    signal.throwIfAborted();
    const url = root + path.split("/").map(encodeURIComponent).join("/");
    const response = await fetch(url, { cache, signal: line.signal });
    if (!response.ok) throw new Problem("missing", `${path}: HTTP ${response.status}`);
    let received = 0;
    const counter = new TransformStream({
      transform(chunk, controller) {
        clearTimeout(watchdog);
        watchdog = setTimeout(hangUp, STALLED_MS);
        received += chunk.length;
        report(received);
        controller.enqueue(chunk);
      },
    });
    const body = await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
    return { body, headers: new Headers(response.headers) };
  } catch (error) {
    throw error instanceof Problem ? error : new Problem("network", path);
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", hangUp);
  }
}

/**
 * Some hosts add scripts to pages, so a page may show its mark in place of its hash.
 * @param {ArrayBuffer} body
 * @param {ListedFile} file
 */
async function isListed(body, { sha256, mark }) {
  if (mark && new TextDecoder().decode(body).includes(mark)) return true;
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("") === sha256;
}
