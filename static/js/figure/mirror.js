// The page's copy of the document that app/worker/sync.py sends: a column of HTML panes and plots.
//
// A pane is only its text, which is read straight from the JSON. So BokehJS is needed only once
// there is a plot, and Panel's own script never.
import { loadBokeh, unlessStalled } from "../base/vendor.js";
import { readDocument } from "./charts.js";

const HTML_PANE = "panel.models.markup.HTML";

export class Mirror {
  /** @type {BokehObject} BokehJS's document, from the first plot on. */
  charts;
  /** @type {BokehObject} */
  #json;
  /** @type {Map<string, {tag: string, text: string}>} By their ids. */
  #panes = new Map();

  /** @param {BokehObject} json */
  constructor(json) {
    this.#json = json;
    for (const { name, id, attributes } of this.#column.attributes.children) {
      if (name === HTML_PANE)
        this.#panes.set(id, { tag: attributes.tags[0], text: attributes.text });
    }
  }

  /** @param {string} tag */
  textOf(tag) {
    return [...this.#panes.values()].find((pane) => pane.tag === tag)?.text ?? "";
  }

  /**
   * @param {BokehObject} patch none for the document as it came
   * @param {AbortSignal} wanted
   * @returns a function that changes the plots too. They read the page's styles as they change, so
   *   call it once the page has, or the page is laid out twice.
   */
  async update(patch, wanted) {
    /** @type {BokehObject[]} */
    const events = [];
    for (const event of patch?.events ?? []) {
      const pane = this.#panes.get(event.model?.id);
      if (pane && event.attr === "text") pane.text = event.new;
      const isLayout = event.model?.id === this.#column.id && event.attr !== "children";
      if (!pane && !isLayout) events.push(event);
    }
    const hasPlots = this.#column.attributes.children.length > this.#panes.size;
    if (!this.charts && (hasPlots || events.length > 0)) {
      await unlessStalled(loadBokeh());
      wanted.throwIfAborted();
      this.charts = readDocument(this.#withoutPanel());
    }
    return () => events.length > 0 && this.charts.apply_json_patch({ events });
  }

  get #column() {
    return this.#json.roots[0];
  }

  /** Bokeh's own models stand in for Panel's. A plot may refer to their stylesheets. */
  #withoutPanel() {
    /** @type {(model: BokehObject, name: string, more?: object) => object} */
    const standIn = (model, name, more) => {
      const { stylesheets = [] } = model.attributes;
      return { ...model, name, attributes: { stylesheets, ...more } };
    };
    const children = this.#column.attributes.children.map((/** @type {BokehObject} */ child) =>
      child.name === HTML_PANE ? standIn(child, "Spacer") : child,
    );
    return { ...this.#json, defs: [], roots: [standIn(this.#column, "Column", { children })] };
  }
}
