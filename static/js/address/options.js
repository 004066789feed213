// The parameters of an address that are about the page, not the lesson. docs/embedding.md lists them.
import { readJson } from "../base/dom.js";

export const PAGE_PARAMETERS = ["embed", "theme", "figure", "hide", "lock", "size", "stop"];
export const CHOICES = { theme: ["light", "dark"], size: ["normal", "projector"] };
export const FIRST_FIGURE = "figure";

/** @param {string} name */
export function option(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/**
 * The names in a list such as `hide=a,b`, as they were written.
 * @param {"hide" | "lock"} name
 */
export function listed(name) {
  const names = new URLSearchParams(location.search).getAll(name).join().split(",");
  return [...new Set(names.map((each) => each.trim()).filter(Boolean))];
}

/**
 * The lesson's inputs that a list names.
 * @param {"hide" | "lock"} name
 */
export function inputsIn(name) {
  const names = listed(name);
  if (names.length === 0) return names;
  const inputs = Object.keys(readJson("lesson-config")?.defaults ?? {});
  return inputs.filter((input) => names.includes(input) || names.includes("all"));
}

/** Any other address may show a full figure at once, alone or scrolled to. */
export function opensAtTop() {
  return !location.search && !location.hash;
}
