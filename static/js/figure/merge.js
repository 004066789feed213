// Merges new markup into the page, so that focus, open details and CSS transitions survive.
//
// A redraw seldom changes more than some attributes, some text and the length of a list, so nodes
// are paired in order. Idiomorph compares each with all its later siblings, and is called only
// where something that must survive has changed its place.
import { Idiomorph } from "idiomorph";
import { all } from "../base/dom.js";

/** Attributes that belong to the reader, or to controls.js. */
const NOT_PYTHONS = new Set(["open", "checked", "selected"]);
/** controls.js and player.js write these on every slider after a redraw. */
const SLIDERS_OWN = new Set(["style", "aria-valuetext"]);

/** @type {WeakMap<Element, string | null>} The style that each part of a timeline was last given. */
const givenStyles = new WeakMap();

/** @typedef {Map<Node, string>} Held For each element, the ids in it that both trees have. */

/**
 * Makes the children of `shown` like those of `wanted`, which is left as it is.
 * @param {Element} shown
 * @param {Element | DocumentFragment} wanted
 */
export function mergeChildren(shown, wanted) {
  const [had, wants] = [all("[id]", shown), all("[id]", wanted)];
  mergeLists(
    shown,
    wanted,
    new Map([...idsHeld(shown, had, wants), ...idsHeld(wanted, wants, had)]),
  );
}

/** @param {string} markup */
export function parse(markup) {
  return Object.assign(document.createElement("template"), { innerHTML: markup }).content;
}

/**
 * @param {Node} root
 * @param {Element[]} named its elements that have an id
 * @param {Element[]} others the other tree's
 */
function idsHeld(root, named, others) {
  /** @type {Held} */
  const held = new Map();
  const lasting = new Set(others.map(({ id }) => id));
  for (const element of named.filter(({ id }) => lasting.has(id))) {
    /** @type {Node | null} */
    let node = element;
    for (; node && node !== root; node = node.parentNode) {
      held.set(node, `${held.get(node) ?? ""} ${element.id}`);
    }
  }
  return held;
}

/**
 * Pairs children from the front and then from the back, and replaces those in between.
 * @param {Element} shown
 * @param {Element | DocumentFragment} wanted
 * @param {Held} held
 */
function mergeLists(shown, wanted, held) {
  let [old, fresh] = [shown.firstChild, wanted.firstChild];
  for (; old && fresh && pairs(old, fresh, held); old = old.nextSibling) {
    update(old, fresh, held);
    fresh = fresh.nextSibling;
  }
  if (!old && !fresh) return;

  const [going, coming] = [onwards(old), onwards(fresh)];
  let tail = null;
  for (;;) {
    const [last, lastWanted] = [going.at(-1), coming.at(-1)];
    if (!last || !lastWanted || !pairs(last, lastWanted, held)) break;
    update(last, lastWanted, held);
    tail = last;
    going.pop();
    coming.pop();
  }
  if (going.some((node) => held.has(node) || hasState(node))) return rearrange(shown, wanted);
  for (const node of going) node.remove();
  for (const node of coming) shown.insertBefore(document.importNode(node, true), tail);
}

/** @param {ChildNode | null} first */
function onwards(first) {
  const nodes = [];
  for (let node = first; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/**
 * @param {Node & {id?: string}} shown
 * @param {Node & {id?: string}} wanted
 * @param {Held} held
 */
function pairs(shown, wanted, held) {
  return (
    shown.nodeName === wanted.nodeName &&
    shown.id === wanted.id &&
    held.get(shown) === held.get(wanted)
  );
}

/** @param {Node} node */
function hasState(node) {
  if (!(node instanceof Element)) return false;
  const isOpen = node.matches("[open]") || node.querySelector("[open]") !== null;
  return isOpen || node.contains(document.activeElement);
}

/**
 * @param {Node} shown
 * @param {Node} wanted
 * @param {Held} held
 */
function update(shown, wanted, held) {
  if (isSettled(shown, wanted)) return;
  if (!(shown instanceof Element && wanted instanceof Element)) {
    shown.nodeValue = wanted.nodeValue;
    return;
  }
  const [names, played] = [wanted.getAttributeNames(), leftToTimeline(shown, wanted)];
  for (const name of shown.getAttributeNames()) {
    if (names.includes(name) || played.includes(name)) continue;
    if (isPythons(name, shown)) shown.removeAttribute(name);
  }
  for (const name of names) {
    if (played.includes(name)) continue;
    const value = wanted.getAttribute(name) ?? "";
    if (value !== shown.getAttribute(name) && isPythons(name, shown)) {
      shown.setAttribute(name, value);
    }
  }
  if (!names.includes("data-chart")) mergeLists(shown, wanted, held); // a chart's are Bokeh's own
}

/**
 * An outline marks a part `data-later` to leave it as it is until the next drawing.
 * @param {Node} shown
 * @param {Node} wanted
 */
function isSettled(shown, wanted) {
  return (
    shown.isEqualNode(wanted) || (wanted instanceof Element && wanted.hasAttribute("data-later"))
  );
}

/**
 * Attributes that timeline.js is about to write again. To wipe them would restyle for nothing.
 * @param {Element} shown
 * @param {Element} wanted
 */
function leftToTimeline(shown, wanted) {
  if (!wanted.hasAttribute("data-during") || shown.hasAttribute("data-frames")) {
    givenStyles.delete(shown);
    return [];
  }
  const [before, style] = [givenStyles.get(shown), wanted.getAttribute("style")];
  givenStyles.set(shown, style);
  return style === before ? ["data-phase", "style"] : ["data-phase"];
}

/**
 * @param {Element} shown
 * @param {Element | DocumentFragment} wanted
 */
function rearrange(shown, wanted) {
  for (const part of all("[data-during]", shown)) givenStyles.delete(part);
  const copies = onwards(wanted.firstChild).map((node) => node.cloneNode(true));
  Idiomorph.morph(shown, copies, {
    morphStyle: "innerHTML",
    callbacks: {
      beforeNodeMorphed: (node, other) => !isSettled(node, other),
      beforeNodeRemoved: (node) => !node.parentElement?.matches("[data-chart]"),
      beforeAttributeUpdated: isPythons,
    },
  });
}

/**
 * @param {string} name
 * @param {Element} element
 */
function isPythons(name, element) {
  if (SLIDERS_OWN.has(name))
    return !(element instanceof HTMLInputElement && element.type === "range");
  if (name !== "value") return !NOT_PYTHONS.has(name);
  return !element.matches("textarea, [type=number], [type=range], [type=file]");
}
