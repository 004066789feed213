// Brings the saved copy up to the published build. The old copy stands until the new one is whole.
import { downloadFile, downloadListing, Problem } from "./download.js";
import { lacking, readHoldings, removeAll, worker, writeFile, writeHoldings } from "./store.js";

/** Leaves the browser some of its six connections for the page that the reader is on. */
const AT_ONCE = 3;

/** @type {{done: Promise<void>, stop: AbortController} | undefined} */
let job;
/** @type {Omit<OfflineReport, "copy">} */
let news = {};

/** Starts a save, or joins the one that is running. It never rejects: `report` has the outcome. */
export function save() {
  if (!job) {
    const stop = new AbortController();
    const done = catchUp(stop.signal)
      .then(() => ({}), describe)
      .then((outcome) => {
        [job, news] = [undefined, outcome];
      });
    [job, news] = [{ done, stop }, {}];
  }
  return job.done;
}

/** Keeps a saved copy fresh. A first save is only ever the reader's choice. */
export async function update() {
  if ((await readHoldings()).saved) await save();
}

export async function remove() {
  job?.stop.abort();
  await job?.done;
  await removeAll();
  news = {};
}

/** @returns {Promise<OfflineReport>} */
export async function report() {
  const [busy, latest] = [job !== undefined, news];
  try {
    const { saved, coming } = await readHoldings();
    const whole = saved && (await lacking(saved)).length === 0;
    const unsaved = saved ? "lost" : coming ? "part" : "none";
    // A look for a newer build that finds none, or no network, is not worth a word.
    if (whole && !coming && latest.problem !== "full") return { copy: "whole", busy };
    return { copy: whole ? "whole" : unsaved, busy, ...(busy && { share: 0 }), ...latest };
  } catch (error) {
    return { copy: "none", ...describe(error) };
  }
}

/**
 * @param {unknown} error
 * @returns {{problem: OfflineProblem, cause?: string}}
 */
function describe(error) {
  if (error instanceof Problem) return { problem: error.kind, cause: error.message };
  if (error instanceof Error && error.name === "QuotaExceededError") return { problem: "full" };
  return { problem: "blocked", cause: String(error) };
}

/** @param {AbortSignal} signal */
async function catchUp(signal) {
  let listing = await downloadListing(signal);
  for (;;) {
    try {
      return await saveBuild(listing, signal);
    } catch (error) {
      if (!(error instanceof Problem) || error.kind === "network") throw error;
      // A file that is gone or different may mean that the site was published again meanwhile.
      const latest = await downloadListing(signal);
      if (isSame(latest, listing)) throw error;
      listing = latest;
    }
  }
}

/**
 * @param {Listing} listing
 * @param {AbortSignal} signal
 */
async function saveBuild(listing, signal) {
  const { saved, coming, earlier: replaced } = await readHoldings();
  const wanted = await lacking(listing);
  if (isSame(saved, listing) && !coming && wanted.length === 0) return;

  const open = await openTabs();
  const earlier = replaced.filter(({ tabs }) => tabs.some((tab) => open.includes(tab)));
  await writeHoldings({ saved, coming: listing, earlier });
  await saveFiles(listing, wanted, signal);
  // The browser may have cleared its storage meanwhile.
  if ((await lacking(listing)).length > 0) throw new DOMException("", "QuotaExceededError");
  if (saved && !isSame(saved, listing)) earlier.push({ listing: saved, tabs: await openTabs() });
  await writeHoldings({ saved: listing, earlier });
}

/**
 * Ends at the first failure, once the downloads already under way have been kept.
 * @param {Listing} listing
 * @param {[string, ListedFile][]} queue
 * @param {AbortSignal} signal
 */
async function saveFiles(listing, queue, signal) {
  const total = Object.values(listing.files).reduce((sum, file) => sum + file.bytes, 0);
  let left = queue.reduce((sum, [, file]) => sum + file.bytes, 0);
  news = { share: 1 - left / total };

  async function work() {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const [path, file] = next;
      let counted = 0;
      const response = await downloadFile(path, file, signal, (received) => {
        const now = Math.min(received, file.bytes);
        [left, counted] = [left - (now - counted), now];
        news = { share: 1 - left / total };
      });
      await writeFile(file, response);
    }
  }

  /** @type {unknown[]} */
  const errors = [];
  const fail = (/** @type {unknown} */ error) => {
    errors.push(error);
    queue.length = 0;
  };
  await Promise.all(Array.from({ length: AT_ONCE }, () => work().catch(fail)));
  if (errors.length > 0) throw errors[0];
}

async function openTabs() {
  return (await worker.clients.matchAll({ includeUncontrolled: true })).map((tab) => tab.id);
}

/**
 * @param {Listing | undefined} one
 * @param {Listing} other
 */
function isSame(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}
