// Writes records as RFC 4180 text that is safe to open in a spreadsheet.

/** @typedef {Value | null | undefined} Cell */
/** @typedef {Map<string, Cell>} Row cells by heading */

const FIRST_HEADINGS = ["part", "name", "value", "unit", "grade"];
const BYTE_ORDER_MARK = "\ufeff"; // without it Excel misreads UTF-8
/** A spreadsheet's cell holds 32,767 characters, and a pasted trace can be far longer. */
const LONGEST_TEXT = 32_000;
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/**
 * One column for each heading that any row has, so that every line is as wide as the first.
 * @param {Row[]} rows
 */
export function toCsv(rows) {
  const headings = [...new Set([...FIRST_HEADINGS, ...rows.flatMap((row) => [...row.keys()])])];
  const lines = [headings, ...rows.map((row) => headings.map((heading) => row.get(heading)))];
  return BYTE_ORDER_MARK + lines.map((cells) => `${cells.map(field).join(",")}\r\n`).join("");
}

/** @param {Cell} cell */
function field(cell) {
  if (typeof cell !== "string" || cell === "") return String(cell ?? "");
  const text = cell.length > LONGEST_TEXT ? `${cell.slice(0, LONGEST_TEXT)}…` : cell;
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
