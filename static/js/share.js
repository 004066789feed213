// The Embed dialog, and the snippet panel that it shares with the teachers' builder.
import { all, on } from "./dom.js";
import { currentValues, fitsInLink } from "./link.js";
import { restyle } from "./restyle.js";
import { SNIPPETS } from "./snippets.js";

/** Addresses that lead to whichever computer opens them. A file has no host name. */
const LOCAL = /^(|(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

export function startShare() {
  on("click", "[data-share]", (button) => {
    const dialog = /** @type {HTMLDialogElement} */ (all("#share")[0]);
    dialog.dataset.figure = button.dataset.share;
    fillDialog(dialog);
    dialog.showModal();
    all("[data-copy]", dialog)[0].focus();
  });
  on("change", "#share", fillDialog);
  document.addEventListener("builder:restyle", restyle);
  document.addEventListener("firsttoken:change", () => all("#share[open]").forEach(fillDialog));
}

/** @param {HTMLElement} dialog */
function fillDialog(dialog) {
  const { figure = "", title = "" } = dialog.dataset;
  const host = /** @type {HTMLInputElement} */ (all(":checked", dialog)[0]).value;
  const values = currentValues();
  const query = embedQuery(values, { figure, size: host === "reveal" ? "projector" : "" });
  const page = new URL("index.html", location.href);
  const height = document.getElementById(figure)?.offsetHeight ?? 0;
  showSnippet(host, { url: embedUrl(page, query), title, height }, values);

  const lesson = page.pathname.split("/").at(-2) ?? "";
  const builder = /** @type {HTMLAnchorElement} */ (all("#share-builder")[0]);
  builder.search = builderQuery(lesson, host, query);
}

/**
 * @param {Values} values those that are too long for a link are left out
 * @param {Record<string, string>} look page parameters; those at their default are left out
 */
export function embedQuery(values, look) {
  return new URLSearchParams([
    ...Object.entries(look).filter(
      ([name, value]) => value && !(name === "figure" && value === name),
    ),
    ...Object.entries(values)
      .filter(([, value]) => fitsInLink(value))
      .map(([name, value]) => [name, String(value)]),
  ]);
}

/**
 * @param {URL} page
 * @param {URLSearchParams} query
 */
export function embedUrl(page, query) {
  return new URL(`?${new URLSearchParams([["embed", "1"], ...query])}`, page);
}

/**
 * The builder's address holds the embed's own parameters, and two more.
 * @param {string} lesson
 * @param {string} host
 * @param {URLSearchParams} query
 */
export function builderQuery(lesson, host, query) {
  return String(new URLSearchParams([["lesson", lesson], ["host", host], ...query]));
}

/**
 * @param {string} host
 * @param {import("./snippets.js").Embed} embed
 * @param {Values} values the state that its address should hold
 */
export function showSnippet(host, embed, values) {
  const height = Math.ceil(embed.height / 10) * 10;
  const code = /** @type {HTMLTextAreaElement} */ (all("#snippet-code")[0]);
  code.value = SNIPPETS[host]({ ...embed, height });
  for (const note of all("#snippet [data-host]")) note.hidden = note.dataset.host !== host;
  all("[data-warning=local]")[0].hidden = !LOCAL.test(embed.url.hostname);
  all("[data-warning=long]")[0].hidden = Object.values(values).every(fitsInLink);
}
