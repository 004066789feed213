// The data behind a figure: its tables, then the lesson's readouts and settings, or a step's stops.
import { all } from "../base/dom.js";
import { parse } from "../figure/merge.js";
import { shownStop, stopsIn } from "../figure/stops.js";
import { controlOf, words } from "./settings.js";

/** @import { Cell, Row } from "./csv.js" */

/** Names carry their units, so this finds times, and the rates that follow from them. */
const TIMING = /(^|[._])(ms|s|seconds)($|[._])/;
const NO_VALUE = "–"; // as ui.table writes it

/**
 * @param {HTMLElement} figure
 * @param {LessonState} state
 * @returns {Row[]}
 */
export function figureRecords(figure, { params, readouts }) {
  const { grade = "", ...results } = readouts;
  const lessonGrade = gradesIn(document, grade);
  const tables = /** @type {HTMLTableElement[]} */ (all("[data-pane] table", figure));
  return [
    ...tables.flatMap((table, at) => tableRows(table, at, figure, gradesIn(figure, grade))),
    ...Object.entries(results).flatMap(([name, value]) => readoutRows(name, value, lessonGrade)),
    ...Object.entries(params).map(([name, value]) => {
      const unit = words(controlOf(name, figure)?.querySelector(".unit"));
      return row({ part: "setting", name, value, unit });
    }),
  ];
}

/**
 * What a step says at each stop, and the tables of the stop that it is on.
 * @param {HTMLElement} step
 * @returns {Row[]}
 */
export function stepRecords(step) {
  const [stage] = all(".stage", step);
  const stops = stopsIn(step).map(({ content, dataset }) => {
    const about = { part: "stop", name: dataset.words, value: stopValue(dataset.stop) };
    return row({ ...about, grade: stepGrades(content), sentence: spoken(content.children[1]) });
  });
  if (stops.length === 0) {
    const sentence = spoken(all(":scope > .result", stage)[0]);
    stops.push(row({ part: "stop", grade: stepGrades(stage), sentence }));
  }
  const tables = /** @type {HTMLTableElement[]} */ (all("table", stage));
  const value = stopValue(shownStop(step)?.dataset.stop);
  return [
    ...stops,
    ...tables.flatMap((table, at) => tableRows(table, at, step, stepGrades(stage))),
    ...(value === undefined ? [] : [row({ part: "setting", name: "stop", value })]),
  ];
}

/** @param {string} [stop] as a link spells it */
function stopValue(stop) {
  return String(Number(stop)) === stop ? Number(stop) : stop;
}

/**
 * A stop is measured only if nothing in it is modelled.
 * @param {ParentNode} stop
 */
function stepGrades(stop) {
  const grades = [...new Set(all(".grade", stop).map((badge) => badge.dataset.term))];
  return grades.filter((grade) => grade !== "measured" || grades.length === 1).join(" + ");
}

/**
 * A sentence as plain text, with its grades in brackets.
 * @param {Element} sentence
 */
function spoken(sentence) {
  const copy = /** @type {Element} */ (sentence.cloneNode(true));
  for (const badge of all(".grade", copy)) badge.replaceWith(`(${words(badge)})`);
  return words(copy);
}

/**
 * Every grade that the full figures give to modelled numbers. Naming them all can never flatter one.
 * @param {ParentNode} within
 * @param {unknown} own the lesson's `grade` readout
 */
function gradesIn(within, own) {
  const badges = all("[data-pane] .stage .grade:not(.grade-measured)", within);
  const shown = badges.map((badge) => badge.dataset.term);
  return [...new Set(shown.length > 0 ? shown : [own])].join(" + ");
}

/**
 * @param {HTMLTableElement} table
 * @param {number} place among the figure's tables
 * @param {HTMLElement} figure
 * @param {string} grade
 */
function tableRows(table, place, figure, grade) {
  const part = words(table.caption) || `table ${place + 1}`;
  const headings = [...(table.tHead?.rows[0].cells ?? [])].map(words);
  const measured = words(figure.querySelector(".grade-measured"));
  return bodyRows(table).map(({ cells }) => {
    const record = row({ part, grade });
    for (const cell of cells) {
      const value = cellValue(cell);
      const heading = headings[cell.cellIndex] || `column ${cell.cellIndex + 1}`;
      record.set(cell.tagName === "TH" ? "name" : heading, value);
      // A chart lists its measurements with its curve, and a cell says which they are.
      if (measured && String(value).startsWith(`${measured},`)) record.set("grade", "measured");
    }
    return record;
  });
}

/**
 * A hidden table keeps its rows in a comment: see lessons/kit/templates/data.html.
 * @param {HTMLTableElement} table
 */
function bodyRows(table) {
  const kept = table.tBodies[0]?.firstChild;
  if (kept instanceof Comment) return [...parse(kept.data).querySelectorAll("tr")];
  return [...table.rows].filter((each) => each.parentElement !== table.tHead);
}

/** @param {HTMLTableCellElement} cell */
function cellValue(cell) {
  if (cell.dataset.value) return Number(cell.dataset.value);
  return words(cell) === NO_VALUE ? null : words(cell);
}

/**
 * A list of like records, such as plans, becomes a table. Anything else has a row for each value.
 * @param {string} name
 * @param {unknown} value
 * @param {string} grade
 * @returns {Row[]}
 */
function readoutRows(name, value, grade) {
  if (!isNested(value)) {
    return [row({ part: "readout", name, value, grade: TIMING.test(name) ? grade : "" })];
  }
  const entries = Object.entries(value);
  if (entries.every(([, each]) => isNested(each) && !Array.isArray(each))) {
    return entries.map(([key, each]) => row({ part: name, name: key, grade, ...flat(each) }));
  }
  const own = String(value.grade ?? grade);
  return entries.flatMap(([key, each]) => readoutRows(`${name}.${key}`, each, own));
}

/**
 * @param {unknown} record
 * @returns {Record<string, unknown>} its values by dotted name
 */
function flat(record, prefix = "") {
  const parts = Object.entries(record ?? {}).map(([key, each]) =>
    isNested(each) ? flat(each, `${prefix}${key}.`) : { [prefix + key]: each },
  );
  return Object.assign({}, ...parts);
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isNested(value) {
  return typeof value === "object" && value !== null;
}

/** @param {Record<string, unknown>} cells */
function row(cells) {
  return new Map(/** @type {[string, Cell][]} */ (Object.entries(cells)));
}
