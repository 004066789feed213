// An embed puts off its heavy downloads until it is about to be seen, or is asked for something.
import { html } from "./dom.js";

/** Browsers apply a margin only to a frame of the host's own origin. embed.js covers the others. */
const NEAR = "400px";

let needed = html.dataset.embed !== "framed";
/** @type {(() => void)[]} */
const waiting = [];

/** @param {() => void} work is done at once on an ordinary page */
export function whenNeeded(work) {
  if (needed) work();
  else waiting.push(work);
}

export function need() {
  needed = true;
  for (const work of waiting.splice(0)) work();
}

export function needWhenNear() {
  const watcher = new IntersectionObserver(
    (entries) => {
      // A frame that its host does not display has no size, yet may count as intersecting.
      if (!entries.some((entry) => entry.isIntersecting && entry.boundingClientRect.width)) return;
      watcher.disconnect();
      need();
    },
    { rootMargin: NEAR, threshold: [0, 0.001] },
  );
  watcher.observe(document.body);
}
