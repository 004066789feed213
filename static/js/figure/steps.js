// Shows a step at the stop that its control is on. The build drew every stop, so Python is not asked.
import { keep } from "../address/entries.js";
import { option } from "../address/options.js";
import { all, html, on, onPage } from "../base/dom.js";
import { mergeChildren } from "./merge.js";
import { refreshPlayers } from "./player.js";

export function startSteps() {
  onPage(() => {
    for (const step of all(".step-figure:has(.step-control)")) {
      const linked = step.id === option("figure") ? option("stop") : undefined;
      const wanted = history.state?.stops?.[step.id] ?? linked;
      const place = stopsOf(step).findIndex(({ dataset }) => dataset.stop === wanted);
      show(step, place < 0 ? placeOf(step) : place);
      refreshPlayers(step);
    }
  });
  on("input", ".step-control input", (control) => {
    const step = /** @type {HTMLElement} */ (control.closest(".step-figure"));
    const { top } = control.getBoundingClientRect();
    show(step, placeOf(step));
    refreshPlayers(step, true); // before anything is measured, or it is laid out twice
    // If the drawing has changed its height, the control still stays under the reader's finger.
    if (!("embed" in html.dataset)) scrollBy(0, control.getBoundingClientRect().top - top);
    keep({ ...history.state, stops: { ...history.state?.stops, [step.id]: stopOf(step) } });
  });
}

/**
 * The stop that a step is on, as a link spells it. Any other figure has none.
 * @param {HTMLElement} figure
 */
export function stopOf(figure) {
  return stopsOf(figure)[placeOf(figure)]?.dataset.stop ?? "";
}

/** @param {HTMLElement} step */
function stopsOf(step) {
  return /** @type {HTMLTemplateElement[]} */ (all("template[data-stop]", step));
}

/** @param {HTMLElement} step */
function placeOf(step) {
  const [input] = all(".step-control :is(:checked, [type=range])", step);
  return Number(/** @type {HTMLInputElement | undefined} */ (input)?.value);
}

/**
 * @param {HTMLElement} step
 * @param {number} place
 */
function show(step, place) {
  const stops = stopsOf(step);
  const { content, dataset } = stops[place];
  for (const input of /** @type {HTMLInputElement[]} */ (all(".step-control input", step))) {
    if (input.type === "radio") input.checked = input.value === String(place);
    else {
      input.value = String(place);
      input.style.setProperty("--filled", String(place / (stops.length - 1)));
      input.setAttribute("aria-valuetext", dataset.words ?? "");
      all(".step-words", step)[0].textContent = dataset.words ?? "";
    }
  }
  // Merged, so that a bar can grow from one length to the next.
  for (const [index, part] of all(".stage > :is(.step-drawing, .result)", step).entries()) {
    mergeChildren(part, content.children[index]);
  }
}
