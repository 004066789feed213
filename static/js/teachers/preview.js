// The builder's preview: a real embed, followed through the messages of docs/embedding.md.
import { all } from "../base/dom.js";
import { replaceEntry } from "../base/history.js";

/**
 * @typedef {object} Listener
 * @property {() => void} loaded the figure's markup is there
 * @property {(params: Values) => void} changed
 * @property {() => void} stopped a step's control has been moved
 * @property {(height: number) => void} resized
 * @property {(id: string, message: string) => void} refused
 */

/** @param {Listener} listener */
export function startPreview(listener) {
  window.addEventListener("message", ({ source, data }) => {
    if (!source || source !== frame()?.contentWindow || data?.firsttoken !== 1) return;
    if (data.type === "result" || data.type === "change") listener.changed(data.params);
    if (data.type === "height") listener.resized(data.height);
    if (data.type === "error") listener.refused(data.id, data.message);
    // A frame reports changes only to a host that has spoken to it.
    if (data.type === "state" && data.state === "live") post({ type: "get", id: "" });
  });
  /** @param {Event} event */
  function loaded({ target }) {
    if (target !== frame()) return;
    frame()?.contentDocument?.addEventListener("input", (event) => {
      if (/** @type {Element} */ (event.target).closest(".step-control")) listener.stopped();
    });
    listener.loaded();
  }
  document.addEventListener("load", loaded, true);
}

/**
 * Starts a figure afresh. A new element keeps the browser's Back button clear of previews.
 * @param {URL} url
 * @param {number} height until the figure reports its own
 */
export function openPreview(url, height) {
  const [place] = all("#builder-preview");
  const attributes = { src: url, height, title: place.dataset.title, allow: "clipboard-write" };
  place.replaceChildren(Object.assign(document.createElement("iframe"), attributes));
}

/**
 * Gives a running figure another theme, and other hidden and locked controls.
 * @param {URL} url
 * @returns {boolean} false if it is not running, and must be opened afresh
 */
export function restylePreview(url) {
  const page = frame()?.contentDocument;
  if (page?.documentElement.dataset.state !== "live") return false;
  replaceEntry(url, null, page.defaultView?.history);
  return page.dispatchEvent(new Event("builder:restyle"));
}

/** @param {number} height */
export function resizePreview(height) {
  frame()?.setAttribute("height", String(height));
}

/**
 * @param {Values} values
 * @param {string} id comes back with a refusal
 */
export function setInPreview(values, id) {
  post({ type: "set", id, values });
}

/** @param {string} id */
export function figureInPreview(id) {
  return frame()?.contentDocument?.getElementById(id);
}

/**
 * The controls that a figure shows now. Some come and go with its values.
 * @param {string} figure
 */
export function controlsInPreview(figure) {
  const section = figureInPreview(figure);
  if (!section) return [];
  return all("[data-control], .controls [data-set]", section).flatMap(
    ({ dataset }) => dataset.control ?? Object.keys(JSON.parse(dataset.set ?? "")),
  );
}

/** The parameters in the preview's own address. */
export function queryOfPreview() {
  return new URLSearchParams(frame()?.contentDocument?.location.search);
}

function frame() {
  return /** @type {HTMLIFrameElement | undefined} */ (all("#builder-preview iframe")[0]);
}

/** @param {object} message */
function post(message) {
  frame()?.contentWindow?.postMessage({ firsttoken: 1, ...message }, "/");
}
