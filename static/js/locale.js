import { html } from "./dom.js";

/** The page's language, for writing numbers: its marks, and the digits that Python writes. */
export function locale() {
  return `${html.lang}-u-nu-latn`;
}
