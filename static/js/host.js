// Becomes embed.js at the site's root. A host page may load it to give every
// <iframe data-firsttoken> the height of its figure, and to start it just before it is seen.
const TALLEST_PX = 20_000;

const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      nearing.unobserve(target);
      send(/** @type {HTMLIFrameElement} */ (target), "start");
    }
  },
  { rootMargin: "400px" },
);

window.addEventListener("message", ({ source, data }) => {
  if (data?.firsttoken !== 1 || data.type !== "height") return;
  const frame = embeds().find(({ contentWindow }) => contentWindow === source);
  if (!frame || !Number.isFinite(data.height) || data.height <= 0) return;
  frame.style.boxSizing = "content-box";
  frame.style.height = `${Math.min(data.height, TALLEST_PX)}px`;
  nearing.observe(frame); // only now is it sure to be listening
});

// Some may have told their height before this script ran.
for (const frame of embeds()) send(frame, "hello");

function embeds() {
  return [...document.getElementsByTagName("iframe")].filter((f) => "firsttoken" in f.dataset);
}

/**
 * @param {HTMLIFrameElement} frame
 * @param {"hello" | "start"} type
 */
function send(frame, type) {
  frame.contentWindow?.postMessage({ firsttoken: 1, type }, "*");
}

export {};
